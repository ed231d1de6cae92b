import { useAction } from "../api/action.ts";
import type { Output } from "../api/client.ts";
import { useRead } from "../api/queries.ts";
import { Byline } from "../review/byline.tsx";
import { Button } from "../ui/controls.tsx";
import { Notice, Outcome } from "../ui/feedback.tsx";
import { shortId } from "../ui/format.ts";
import { Link } from "../ui/link.tsx";
import { itemHref } from "./addresses.ts";
import { useChoices } from "./collisions.tsx";
import { FieldList } from "./value.tsx";

type Head = Output<"state.heads">["heads"][number];

const STAMPS = new Set(["as_of", "created_at", "updated_at", "latest_journal_entry_id"]);

/** The versions side by side, with only the fields in which they differ. */
export function CompetingHeads({ subject, heads }: { subject: string; heads: Head[] }) {
  const collisions = useRead("state.heads", { id: subject }).data?.collisions;
  const { choices, fields, forget } = useChoices(subject, collisions ?? []);
  const pair = heads.slice(0, 2).map(({ id }) => id);
  const action = useAction("state.resolve", subject, forget);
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
      <Notice
        tone="warn"
        action={
          collisions && (
            <Button
              disabled={action.disabled || !choices}
              onClick={() => action.run({ id: subject, replaces: pair, ...choices })}
            >
              {heads.length > 2 ? "Merge the first two" : "Merge them"}
            </Button>
          )
        }
      >
        {heads.length} versions compete, so agents are told that this is disputed.{" "}
        {collisions &&
          `A merge keeps the edits of both${choices ? "" : ", once you choose where they collide"}.`}{" "}
        Keeping one leaves the rest in the timeline.
      </Notice>
      {fields}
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
              <Button disabled={action.disabled} onClick={keep(head.id)}>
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
