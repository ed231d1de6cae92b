import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import { Byline } from "../review/byline.tsx";
import { Button } from "../ui/controls.tsx";
import { Notice, Outcome } from "../ui/feedback.tsx";
import { shortId } from "../ui/format.ts";
import { Link } from "../ui/link.tsx";
import { itemHref } from "./addresses.ts";
import { FieldList } from "./value.tsx";

type Head = Output<"state.heads">["heads"][number];

const STAMPS = new Set(["as_of", "created_at", "updated_at", "latest_journal_entry_id"]);

/** The versions side by side, with only the fields in which they differ. */
export function CompetingHeads({ subject, heads }: { subject: string; heads: Head[] }) {
  const action = useAction("state.resolve", subject);
  const differing = [...new Set(heads.flatMap(({ state }) => Object.keys(state ?? {})))].filter(
    (field) =>
      !STAMPS.has(field) &&
      new Set(heads.map(({ state }) => JSON.stringify(state?.[field]))).size > 1,
  );
  const keep = (kept: string) => () =>
    action.run({
      id: subject,
      keep: kept,
      replaces: heads.map(({ id }) => id).filter((id) => id !== kept),
    });

  return (
    <section className="stack" aria-label="Competing versions">
      <Notice tone="warn">
        {heads.length} versions compete, so agents are told that this is disputed. Keep one; the
        rest stay in the timeline.
      </Notice>
      <div className="state-heads">
        {heads.map((head) => (
          <article key={head.id} className="panel state-card">
            <header>
              <Byline of={head}>
                <Link className="mono" href={itemHref(subject, head.id)}>
                  {shortId(head.id)}
                </Link>
              </Byline>
            </header>
            <div className="stack">
              {head.state ? (
                <FieldList fields={differing.map((field) => [field, head.state?.[field] ?? []])} />
              ) : (
                <p className="muted">
                  {head.removed ? "It takes this out of use." : "Its content is unavailable."}
                </p>
              )}
              <Button disabled={action.busy} onClick={keep(head.id)}>
                Keep this version
              </Button>
            </div>
          </article>
        ))}
      </div>
      <Outcome action={action} />
    </section>
  );
}
