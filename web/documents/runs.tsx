import { useQuery } from "@tanstack/react-query";
import { useAction } from "../api/action.ts";
import { read } from "../api/client.ts";
import { revisionHref } from "../review/model.ts";
import { Button } from "../ui/controls.tsx";
import { Outcome, Problem } from "../ui/feedback.tsx";
import { Badge, type Tone } from "../ui/labels.tsx";
import { Link } from "../ui/link.tsx";
import type { Run } from "./model.ts";

// Neither progress nor a crash is an event, so a running run is polled.
const POLL_MS = 700;
const RECENT_RUNS = 3;

export function useRuns(about: string): Run[] {
  const { data } = useQuery({
    queryKey: ["live", "runs", about],
    queryFn: ({ signal }) => read("run.list", { about, limit: RECENT_RUNS }, signal),
    refetchInterval: ({ state }) => state.data?.runs.some(isRunning) && POLL_MS,
  });
  return data?.runs ?? [];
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

/** How a run stands, with the one thing to do about it. */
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
          <Button disabled={cancel.busy} onClick={() => cancel.run({ run: runId })}>
            Cancel
          </Button>
        )}
        {made.proposalId && made.revisionId && (
          <Link className="button" href={revisionHref(made.proposalId, made.revisionId)}>
            Review
          </Link>
        )}
      </div>
      {progress && <p className="muted truncate">{progress}</p>}
      {error && <Problem message={error.message} hint={error.hint} />}
      <Outcome action={cancel} />
    </div>
  );
}
