import { type ReactNode, useState } from "react";
import { useRead } from "../api/queries.ts";
import { Button, Segmented } from "../ui/controls.tsx";
import { Loaded } from "../ui/feedback.tsx";
import { count } from "../ui/format.ts";
import { useShortcuts } from "../ui/keys.ts";
import { SmallDiff } from "../ui/small-diff.tsx";
import type { Row } from "../ui/small-diff-rows.ts";
import { useStored } from "../ui/stored.ts";
import { useReview } from "./context.ts";
import type { Proposal, Revision, Round } from "./model.ts";

export function useRound({ lastReviewed, revisions }: Proposal, revision: Revision): Round {
  // Deciding moves the last review on, which must not change what is on screen.
  const [reviewed] = useState(lastReviewed === revision.id ? null : lastReviewed);
  const wasReviewed = reviewed !== null;
  const earlier = revisions.find(({ id }) => id === (reviewed ?? revision.supersedes.at(-1)));
  const [whole, setWhole] = useStored(`whole:${revision.id}`, !wasReviewed);
  return { earlier, wasReviewed, since: whole ? undefined : earlier, setWhole };
}

/** The one bar above a change: a kind's own tools, around the choice of how much to show. */
export function ChangeBar({ start, end }: { start?: ReactNode; end?: ReactNode }) {
  const { round, threads, discuss } = useReview();
  const { earlier, wasReviewed, since, setWhole } = round;
  const outdated = threads.filter((thread) => thread.outdated && !thread.resolved).length;
  useShortcuts("Review", [
    { keys: "w", label: "The whole change, or only what is new", run: () => setWhole(!!since) },
  ]);
  if (!earlier && !start) return null;
  return (
    <div className="change-bar">
      {start}
      {earlier && (
        <Segmented
          label="Changes to show"
          title="A decision covers the whole change"
          value={since ? "since" : "whole"}
          options={[
            ["since", wasReviewed ? "Since my review" : `Since revision ${earlier.number}`],
            ["whole", "Whole change"],
          ]}
          onChange={(value) => setWhole(value === "whole")}
        />
      )}
      {earlier && outdated > 0 && (
        <Button look="quiet" title="Comments whose lines have changed" onClick={discuss}>
          {count(outdated, "outdated comment")}
        </Button>
      )}
      {end && <span className="change-bar-end">{end}</span>}
    </div>
  );
}

/** Stands above the body of a kind that shows only its whole change. */
export function ChangesSince() {
  const {
    revision,
    round: { since },
  } = useReview();
  const query = useRead("diff", since && { proposal: revision.id, since: since.id }, {
    immutable: true,
  });
  if (!since) return null;
  return (
    <div className="changes-since">
      <Loaded query={query}>
        {({ patch, encoding, since: compared }) => {
          if (!compared || encoding !== "utf8") return "These revisions cannot be compared.";
          const lines = patch.split("\n").filter((line, at) => at > 1 && /^[-+ @]/.test(line));
          if (lines.length === 0) return `Nothing has changed since revision ${since.number}.`;
          return (
            <figure className="panel">
              <figcaption className="meta">
                Revision {since.number} → {revision.number}. The whole change follows.
              </figcaption>
              <SmallDiff code rows={lines.map(rowOf)} />
            </figure>
          );
        }}
      </Loaded>
    </div>
  );
}

function rowOf(line: string): Row {
  const sign = line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "kept";
  return { sign, parts: [{ text: line.startsWith("@") ? "⋯" : line.slice(1) }] };
}
