import { useState } from "react";
import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { EraseButton } from "../stream/erase.tsx";
import { Composer, useOptionalDraft } from "../ui/composer.tsx";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Failure, Notice } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import { Badge } from "../ui/labels.tsx";
import { Link } from "../ui/link.tsx";
import { useReview } from "./context.ts";

type Finding = Output<"secrets.list">["findings"][number];

/** A finding says where something stands, and never what it is. */
export function SecretWarning() {
  const { data, error, refetch } = useRead("secrets.list", { subject: useReview().proposal.id });
  const [listing, setListing] = useState(false);
  const findings = data?.findings.filter(({ status }) => status === "open") ?? [];
  const [first] = findings;
  if (!data && error) return <Failure error={error} retry={refetch} />;
  if (!data || !first) return null;

  return (
    <>
      <Notice tone="bad" action={<Button onClick={() => setListing(true)}>Findings</Button>}>
        <strong>{count(data.open, "possible secret")}</strong>, {data.open > 1 && "the first "}in{" "}
        {placeOf(first)}.{" "}
        <span className="wide-only">Export, sync and remote models are blocked meanwhile.</span>
      </Notice>
      {listing && (
        <Dialog title="Possible secrets" onClose={() => setListing(false)}>
          <div className="stack findings">
            <p>
              Revoke a real one first, then erase what holds it. To find it in other content too,
              run <code>countersign erase --text -</code>. Override a false one.
            </p>
            {findings.map((finding) => (
              <FindingCard key={finding.id} finding={finding} />
            ))}
            {data.open > findings.length && <p>And {data.open - findings.length} more.</p>}
          </div>
        </Dialog>
      )}
    </>
  );
}

function placeOf({ path, field, side, line }: Finding): string {
  return `${path ?? `the ${field}`}, ${side === "before" ? "old " : ""}line ${line}`;
}

function FindingCard({ finding }: { finding: Finding }) {
  const { id, rule, path, field, content, events, onlyBefore } = finding;
  const subject = useReview().proposal.id;
  const form = useOptionalDraft(`override:${id}`);
  const override = useAction("secrets.override", id, form.finish);

  return (
    <article className="thread remark stack">
      <div className="finding">
        <Badge tone="bad">{rule}</Badge>
        <Link className="grow" href={`/events/${events[0]?.id}`}>
          {placeOf(finding)}
        </Link>
        <EraseButton wanted={{ id: content }} name={path ?? `the ${field}`} />
        <Button look="quiet" onClick={form.open}>
          Override…
        </Button>
      </div>
      {onlyBefore && (
        <p className="muted">The change removes it, but git's history still has it.</p>
      )}
      {form.isOpen && (
        <Composer
          optional
          draft={form.draft}
          label="Why it is no secret"
          submitLabel="Override"
          action={override}
          onSubmit={(text) => override.run({ finding: id, subject, message: text || undefined })}
          onClose={form.close}
        />
      )}
    </article>
  );
}
