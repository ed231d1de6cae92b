import { CircleCheck, CircleX } from "lucide-react";
import { useState } from "react";
import { useText } from "../api/queries.ts";
import { Button } from "../ui/controls.tsx";
import { Failure } from "../ui/feedback.tsx";
import { formatDuration } from "../ui/format.ts";
import { Badge } from "../ui/labels.tsx";
import { Section } from "../ui/page.tsx";
import { Unavailable } from "../ui/unavailable.tsx";
import { Byline } from "./byline.tsx";
import { useReview } from "./context.ts";
import type { Check } from "./model.ts";

export function Checks() {
  const { proposal, revision } = useReview();
  const checks = proposal.checks.filter(({ revisionId }) => revisionId === revision.id);
  return (
    <Section title="Checks" aside={checks.length === 0 && "None on this revision"}>
      {checks.map((check) => (
        <CheckRow key={check.id} check={check} />
      ))}
    </Section>
  );
}

function CheckRow({ check }: { check: Check }) {
  const { exitCode, observed, durationMs, command, outputRef } = check;
  const [wantsAll, setWantsAll] = useState(false);
  const all = useText((wantsAll && outputRef) || undefined);
  const output = all.data?.replaceAll(TERMINAL_CODES, "") ?? check.output;
  const [Icon, result, tone] =
    exitCode === 0 ? [CircleCheck, "Passed", "good"] : [CircleX, "Failed", "bad"];

  return (
    <details className="check">
      <summary className="inline">
        <Icon role="img" aria-hidden={false} aria-label={result} data-tone={tone} />
        <span className="truncate grow">{check.name}</span>
        {durationMs !== null && <span className="meta">{formatDuration(durationMs)}</span>}
        {observed ? (
          <Badge title="Countersign ran it on the files of this revision">Observed</Badge>
        ) : (
          <Badge tone="warn" title="Countersign did not see it run on this revision">
            Reported
          </Badge>
        )}
      </summary>
      <div className="stack">
        <Byline of={check}>exit code {exitCode}</Byline>
        {check.note && <p>{check.note}</p>}
        {(command || output) && (
          // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls
          <pre tabIndex={0}>{[command && `$ ${command}`, output].filter(Boolean).join("\n")}</pre>
        )}
        {outputRef && !wantsAll && (
          <Button look="quiet" onClick={() => setWantsAll(true)}>
            Load the whole output
          </Button>
        )}
        {all.error && outputRef && (
          <Unavailable refs={[outputRef]}>
            <Failure error={all.error} retry={all.refetch} />
          </Unavailable>
        )}
      </div>
    </details>
  );
}

const TERMINAL_CODES = /\p{Cc}\[[\d;?]*[A-Za-z]/gu;
