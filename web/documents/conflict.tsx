import { useAction } from "../api/action.ts";
import { useRead } from "../api/queries.ts";
import { Button } from "../ui/controls.tsx";
import { Loaded, Notice, Outcome } from "../ui/feedback.tsx";
import { Actor, Time } from "../ui/labels.tsx";
import { Diff } from "./diff.tsx";
import type { Drafting } from "./draft.ts";
import { collisionWords, draftOf } from "./merging.tsx";
import { type Document, useComparison } from "./model.ts";

/** Two competing heads at a time: keep either, or take their merge into the editor. */
export function Conflict({ document, onMerge }: { document: Document; onMerge: Drafting["edit"] }) {
  const { documentId, versionId, competing, versions } = document;
  const other = competing[0]?.versionId ?? versionId;
  const heads = [versionId, other];
  const query = useComparison(versionId, other);
  const keep = useAction("doc.restore", documentId);
  const merge = useRead("doc.merge", { id: versionId }).data;

  return (
    <section className="conflict stack" aria-label="Competing versions">
      <Notice tone="warn">
        <strong>{competing.length + 1} versions compete.</strong> Each was written without the
        other, and every text stays in the history whatever you choose.
      </Notice>
      {merge && (
        <div className="inline">
          <p className="grow">{collisionWords(merge)}</p>
          <Button
            look="primary"
            onClick={() => onMerge({ ...draftOf(merge), base: merge.base, joins: [merge.joins] })}
          >
            Merge in the editor
          </Button>
        </div>
      )}
      <div className="conflict-heads">
        {heads
          .flatMap((head) => versions.filter(({ id }) => id === head))
          .map(({ id, number, actor, occurredAt }) => (
            <div key={id} className="card inline">
              <strong data-tone={id === other ? "good" : "bad"}>{id === other ? "+" : "−"}</strong>
              <p className="meta grow">
                <Actor actor={actor} /> <Time at={occurredAt} />
              </p>
              <Button disabled={keep.disabled} onClick={() => keep.run({ version: id, heads })}>
                Keep version {number}
              </Button>
            </div>
          ))}
      </div>
      <Outcome action={keep} />
      <Loaded query={query}>{(comparison) => <Diff comparison={comparison} />}</Loaded>
    </section>
  );
}
