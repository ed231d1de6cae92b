import { useAction } from "../api/action.ts";
import { useReview } from "../review/context.ts";
import { Button } from "../ui/controls.tsx";
import { Notice, Outcome } from "../ui/feedback.tsx";
import { ButtonLink } from "../ui/link.tsx";
import { FileNotice } from "./file-notice.tsx";
import { Refresh } from "./merging.tsx";
import { compareHref, type Lineage } from "./model.ts";
import { isRunning, RunCard, runnerLabel, useRuns } from "./runs.tsx";

/** Says whether the revision was applied, sent back or outdated, and offers the next step. */
export function RevisionStatus({ lineage }: { lineage: Lineage }) {
  const { proposal, revision } = useReview();
  const { documentId, base, run, decisions } = lineage;
  const again = useAction("doc.run", proposal.id);
  const [latest] = useRuns(documentId).runs;
  const isRetry =
    latest &&
    run &&
    latest.startedAt > run.startedAt &&
    (latest.status !== "succeeded" || latest.made.repeats === revision.id);

  const applied = decisions.findLast(({ versions }) => versions.length > 0);
  const result = applied?.versions.find(({ reverts }) => !reverts);
  if (applied && result) {
    const href = compareHref(documentId, result.id, applied.amended ? revision.id : undefined);
    const link = (
      <ButtonLink href={href}>
        {applied.amended ? "See what was changed" : `Open version ${result.number}`}
      </ButtonLink>
    );
    return (
      <div className="revision-status stack">
        <Notice tone="accent" action={link}>
          {applied.hunks
            ? `Only hunk ${applied.hunks.join(", ")} of this`
            : applied.amended
              ? "With edits, this"
              : "This"}{" "}
          became version {result.number}.
        </Notice>
        <FileNotice documentId={documentId} />
      </div>
    );
  }

  const isSentBack = revision.status.startsWith("needs_");
  const isStale = base.stale && (isSentBack || revision.status === "open");
  if (!revision.head || !(isStale || (isSentBack && run))) return null;
  const way = run && (
    <Button
      disabled={again.disabled || (latest && isRunning(latest))}
      onClick={() => again.run({ document: documentId, revises: proposal.id, wait: false })}
    >
      Run {runnerLabel(run.runner)} again
    </Button>
  );
  return (
    <div className="revision-status stack">
      <Notice tone={isStale ? "warn" : "accent"} action={way}>
        {isStale
          ? `The document has moved on from version ${base.number}, so this cannot be accepted as it is.`
          : "The next run is given this edit, the reason and every unresolved comment."}
      </Notice>
      <Outcome action={again} />
      {isStale && <Refresh />}
      {isRetry && <RunCard run={latest} />}
    </div>
  );
}
