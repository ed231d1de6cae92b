import type { CountersignError } from "../base/errors.ts";
import { eventsOf } from "../store/views/events.ts";
import { withoutLocalPaths } from "../store/workspace/local-paths.ts";
import type { Action, Workspace } from "../store/workspace/workspace.ts";
import { type Ended, runEnded, type Started } from "./events.ts";
import type { Reply } from "./exchange.ts";

const OUTCOMES: Record<string, Ended["payload"]["outcome"]> = {
  INVALID_OUTPUT: "invalid_output",
  RUN_TIMED_OUT: "timed_out",
  RUN_CANCELLED: "cancelled",
};

interface Ending {
  reply?: Reply;
  error?: Pick<CountersignError, "code" | "message" | "hint">;
  made?: Record<string, string>;
}

export function recordEnd(action: Action, started: Started, { reply, error, made }: Ending): Ended {
  const quotes = reply?.text || error;
  return action.record(runEnded, started.subject, {
    outcome: error ? (OUTCOMES[error.code] ?? "failed") : "succeeded",
    output: reply?.text ? action.text(reply.text) : undefined,
    madeFrom: quotes ? started.payload.snapshot.parts.map(({ text }) => text) : undefined,
    error: error && {
      code: error.code,
      message: action.text(withoutLocalPaths(action.workspace.place, error.message)),
      hint: action.text(withoutLocalPaths(action.workspace.place, error.hint)),
    },
    usage: reply?.usage,
    build: reply?.build ? action.text(reply.build) : undefined,
    made,
  });
}

/** Only replicas that were apart can hold two ends. The one that made something then stands. */
export function endOf({ db }: Workspace, runId: string): Ended | undefined {
  const ends = eventsOf(db, runId, runEnded);
  ends.sort((a, b) => a.id.localeCompare(b.id));
  return ends.find(({ payload }) => payload.outcome === "succeeded") ?? ends[0];
}
