import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useAction } from "../api/action.ts";
import { read } from "../api/client.ts";
import { revisionHref } from "../review/model.ts";
import { Capped } from "../ui/capped.tsx";
import { Button } from "../ui/controls.tsx";
import { Outcome, Problem } from "../ui/feedback.tsx";
import { Badge, type Tone } from "../ui/labels.tsx";
import { ButtonLink, Link } from "../ui/link.tsx";
import type { Run } from "./model.ts";

// Neither progress nor a crash is an event, so a running run is polled.
const POLL_MS = 700;
const RECENT_RUNS = 3;

export function useRuns(about: string) {
  const query = useInfiniteQuery({
    queryKey: ["live", "runs", about],
    queryFn: ({ pageParam, signal }) => read("run.list", { about, before: pageParam }, signal),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ next }) => next,
    refetchInterval: ({ state }) =>
      state.data?.pages.some(({ runs }) => runs.some(isRunning)) && POLL_MS,
  });
  return {
    runs: query.data?.pages.flatMap(({ runs }) => runs) ?? [],
    readMore: query.hasNextPage ? query.fetchNextPage : undefined,
  };
}

/** The latest runs and any that is still going, and earlier ones on request. */
export function RunList({ about }: { about: string }) {
  const { runs, readMore } = useRuns(about);
  return (
    <Capped items={runs} most={RECENT_RUNS} keeps={isRunning}>
      {(shown) => (
        <>
          {shown.map((run) => (
            <RunCard key={run.runId} run={run} />
          ))}
          {readMore && shown.length === runs.length && (
            <Button look="quiet" onClick={() => readMore()}>
              Show earlier runs
            </Button>
          )}
        </>
      )}
    </Capped>
  );
}

export function useRunStatus(run: string) {
  return useQuery({
    queryKey: ["live", "run status", run],
    queryFn: ({ signal }) => read("run.show", { run, brief: true }, signal),
    refetchInterval: ({ state }) => state.data && isRunning(state.data) && POLL_MS,
  });
}

export const isRunning = ({ status }: Run) => status === "running";

const statuses: Record<Run["status"], [label: string, tone: Tone]> = {
  running: ["Running", "accent"],
  succeeded: ["Succeeded", "good"],
  invalid_output: ["Invalid output", "bad"],
  failed: ["Failed", "bad"],
  timed_out: ["Timed out", "bad"],
  crashed: ["Crashed", "bad"],
  cancelled: ["Cancelled", "neutral"],
};

export function RunBadge({ status }: Pick<Run, "status">) {
  const [label, tone] = statuses[status];
  return <Badge tone={tone}>{label}</Badge>;
}

export function runnerLabel({ name, kind }: Pick<Run["runner"], "name" | "kind">): string {
  return kind === "fixture" ? `${name} (no model)` : name;
}

/** A run's status, with its next action. */
export function RunCard({ run }: { run: Run }) {
  const { runId, runner, status, progress, error, made } = run;
  const cancel = useAction("run.cancel", runId);
  return (
    <div className="card stack" role="group" aria-label={`Run by ${runner.name}`}>
      <div className="inline">
        <span role="status" className="inline">
          <RunBadge status={status} />
        </span>
        <Link className="grow truncate" href={`/runs/${runId}`} title="What it was given">
          {runnerLabel(runner)}
        </Link>

        {isRunning(run) && (
          <Button disabled={cancel.disabled} onClick={() => cancel.run({ run: runId })}>
            Cancel
          </Button>
        )}
        {made.proposalId && made.revisionId && (
          <ButtonLink href={revisionHref(made.proposalId, made.revisionId)}>Review</ButtonLink>
        )}
      </div>
      {progress && <p className="muted truncate">{progress}</p>}
      {made.repeats && (
        <p className="muted">
          It returned the same edit as before, so there is nothing new to review.
        </p>
      )}
      {error && <Problem message={error.message} hint={error.hint} />}
      <Outcome action={cancel} />
    </div>
  );
}
