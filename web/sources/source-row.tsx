import { Plug, RefreshCw } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import { Button } from "../ui/controls.tsx";
import { Notice, Outcome, Problem } from "../ui/feedback.tsx";
import { count, formatDuration, withLocalTimes } from "../ui/format.ts";
import { Badge, Time } from "../ui/labels.tsx";
import { withQuery } from "../ui/link.tsx";
import { Row } from "../ui/rows.tsx";
import type { Source } from "./spans.ts";
import { type Period, Timeline, tones } from "./timeline.tsx";

const LABELS = { fresh: "Fresh", stale: "Stale", failed: "Failed", unknown: "Never pulled" };

export function SourceRow(props: { source: Source; period: Period; now: number }) {
  const { name, module, place, status, error, lastPull, watermark, staleAfter } = props.source;
  const [outcome, setOutcome] = useState<string>();
  const pull = useAction("source.pull", name, (result) => setOutcome(outcomeOf(result)));
  const isPulling = pull.busy || props.source.pulling;
  function start() {
    setOutcome(undefined);
    pull.run({ name });
  }
  return (
    <li className="source" aria-label={name}>
      <div className="source-heading">
        <Row
          href={withQuery("/stream", { actor: `source:${module}` })}
          icon={<Plug data-tone="accent" />}
          title={name}
          marks={<Badge tone={tones[status]}>{LABELS[status]}</Badge>}
        >
          {module}
          <span className="truncate excerpt" title={place}>
            {place}
          </span>
        </Row>
        <Button icon={RefreshCw} disabled={isPulling || pull.disabled} onClick={start}>
          {isPulling ? "Pulling…" : "Pull now"}
        </Button>
      </div>
      <Outcome action={pull} />
      {outcome && <Notice tone="accent">{outcome}</Notice>}
      {error && <Problem message={error.message} hint={error.hint} />}
      <dl className="source-facts">
        <div>
          <dt>Last pull</dt>
          <dd>
            {lastPull ? <Time at={lastPull.at} /> : "None"}
            {lastPull &&
              `, ${lastPull.errorCode ? "failed" : `${lastPull.created} new`} in ${formatDuration(lastPull.durationMs)}`}
          </dd>
        </div>
        <div>
          <dt>Watermark</dt>
          <dd title={watermark ?? undefined}>{watermark ? withLocalTimes(watermark) : "None"}</dd>
        </div>
        <div>
          <dt>Stale after</dt>
          <dd>{staleAfter ? withLocalTimes(staleAfter) : "Not known"}</dd>
        </div>
        <div>
          <dt>Before outside action</dt>
          <dd>{props.source.refreshRequired ? "Pull first" : "No pull needed"}</dd>
        </div>
      </dl>
      <Timeline {...props} />
    </li>
  );
}

/** A failure needs no words here: it becomes the source's error. */
function outcomeOf({ created, sources: [pulled] }: Output<"source.pull">): string | undefined {
  if (pulled?.status === "busy") return "Another worker is pulling it already.";
  if (pulled?.status !== "pulled") return undefined;
  return created > 0 ? `Pulled ${count(created, "new event")}.` : "There was nothing new.";
}
