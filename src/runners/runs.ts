import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { CountersignError, fail } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import { eventsOf, selectEvents } from "../store/views/events.ts";
import type { View } from "../store/views/view.ts";
import { act } from "../store/workspace/action.ts";
import { requirePerson } from "../store/workspace/actor.ts";
import { foldEach } from "../store/workspace/feature.ts";
import { idInput, paged, pageSize, refusal } from "../store/workspace/fields.ts";
import { withoutLocalPaths } from "../store/workspace/local-paths.ts";
import { lookUp } from "../store/workspace/lookup.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Action, Workspace } from "../store/workspace/workspace.ts";
import {
  type Ended,
  outcome,
  runEnded,
  runnerUsed,
  runStarted,
  type Started,
  usage,
} from "./events.ts";
import type { Reply } from "./exchange.ts";
import { isHeld, LEASE_MS, progressOf } from "./lease.ts";
import { readSnapshot, runRequest } from "./request.ts";

/** The runs on each document or record. */
export const runsView: View = {
  name: "runs",
  version: 1,
  tables: {
    runs: "CREATE TABLE runs (about TEXT, position INTEGER, PRIMARY KEY (about, position)) WITHOUT ROWID",
  },
  ...foldEach(runStarted, (db, { payload: { about }, position }) => {
    if (about) db.run("INSERT INTO runs VALUES (?, ?)", about, position);
  }),
};

export const runSummary = z.object({
  runId: z.string(),
  snapshotId: z.string().describe("The event that holds what it was given"),
  task: z.string(),
  about: z.string().nullable(),
  runner: runnerUsed,
  actor: z.string().describe("Who started it"),
  status: z.enum(["running", "crashed", ...outcome.options]),
  progress: z.string().nullable().describe("The latest word from a running runner; never stored"),
  startedAt: z.string(),
  endedAt: z.string().nullable(),
  made: z.record(z.string(), z.string()).describe("The ids of what it made, such as proposalId"),
  error: refusal.nullable(),
  usage: usage.nullable(),
  build: z.string().nullable().describe("What a process runner called its own version"),
});

export type RunSummary = z.output<typeof runSummary>;

const CRASHED = {
  code: "RUN_CRASHED",
  message: "The process that held this run stopped before the run ended.",
  hint: "Nothing was proposed, and nothing runs again by itself. Start a new run, under a new key if you gave one.",
};

export const showRun = defineOperation({
  name: "run.show",
  summary: "Read a run: how it stands, exactly what it was given, and what it answered",
  access: "read",
  input: z.object({
    run: idInput,
    brief: z.boolean().optional().describe("Leave out snapshot and output, as when polling"),
  }),
  output: runSummary.extend({ snapshot: runRequest.nullable(), output: z.string().nullable() }),
  async run({ workspace }, input) {
    const started = findRun(workspace, input.run);
    const summary = await summarise(workspace, started);
    if (input.brief) return { ...summary, snapshot: null, output: null };
    const ended = endOf(workspace, started.subject);
    return {
      ...summary,
      snapshot: await readSnapshot(workspace, started.payload.task, started.payload.snapshot),
      output: await workspace.ledger.text(ended?.payload.output),
    };
  },
});

export const listRuns = defineOperation({
  name: "run.list",
  summary: "List runs, the latest first",
  access: "read",
  input: z.object({
    about: idInput.optional().describe("Only those on one document or record"),
    limit: pageSize(20).describe("How many to list"),
    before: z.int().optional().describe("`next` from an earlier page"),
  }),
  output: z.object({ runs: z.array(runSummary), next: z.int().nullable() }),
  async run({ workspace }, { about, limit, before = Number.MAX_SAFE_INTEGER }) {
    const db = await workspace.db.including(runsView);
    const latest = "position < ? ORDER BY position DESC LIMIT ?";
    const [clauses, key] = about
      ? [
          `WHERE position IN (SELECT position FROM runs WHERE about = ? AND ${latest}) ORDER BY position DESC`,
          lookUp(db, about).subject,
        ]
      : [`WHERE type = ? AND ${latest}`, runStarted.type];
    const events = selectEvents<Started["payload"]>(db, clauses, key, before, limit + 1);
    const { page, next } = paged(events, limit, ({ position }) => position);
    return { runs: await Promise.all(page.map((event) => summarise(workspace, event))), next };
  },
});

/** By the run's id, or that of either of its events. */
export function findRun({ db }: Workspace, id: string): Started {
  return (
    eventsOf(db, lookUp(db, id).subject, runStarted)[0] ??
    fail("NOT_FOUND", `"${shortId(id)}" is not a run.`, "`countersign run list` lists those.")
  );
}

/** The lease of a run from another replica is held there, so only its end can say that it is over. */
async function mayBeRunning(workspace: Workspace, { id, payload }: Started): Promise<boolean> {
  const isElsewhere = (await workspace.ledger.findById(id))?.arrival !== undefined;
  return isElsewhere || isHeld(workspace, payload.lease);
}

export async function summarise(workspace: Workspace, started: Started): Promise<RunSummary> {
  const { subject: runId, payload } = started;
  const isOver = endOf(workspace, runId) !== undefined;
  const isAlive = !isOver && (await mayBeRunning(workspace, started));
  // A process records the end before it releases the lease, so read again.
  if (!isOver && !isAlive) await workspace.db.refresh();
  const ended = endOf(workspace, runId);
  const status = ended?.payload.outcome ?? (isAlive ? "running" : "crashed");
  const error = ended?.payload.error;
  const failure = error && {
    code: error.code,
    message: await workspace.ledger.text(error.message),
    hint: await workspace.ledger.text(error.hint),
  };
  return {
    runId,
    snapshotId: started.id,
    task: payload.task,
    about: payload.about ?? null,
    runner: payload.runner,
    actor: started.actor,
    status,
    progress: status === "running" ? await progressOf(workspace, payload.lease) : null,
    startedAt: started.occurredAt,
    endedAt: ended?.occurredAt ?? null,
    made: ended?.payload.made ?? {},
    error: status === "crashed" ? CRASHED : (failure ?? null),
    usage: ended?.payload.usage ?? null,
    build: await workspace.ledger.text(ended?.payload.build),
  };
}

const POLL_MS = 50;

export const cancelRun = defineOperation({
  name: "run.cancel",
  summary: "Stop a run, whichever process holds it; one that is over stays as it ended",
  access: "write",
  role: "reviewer",
  input: z.object({ run: idInput }),
  output: runSummary,
  async run(call, input) {
    const { workspace, actor } = call;
    const started = findRun(workspace, input.run);
    if (actor !== started.actor) requirePerson(call, "cancel another's run");
    const before = await summarise(workspace, started);
    if (before.status === "crashed") return before;
    await act(call, async (action) => {
      action.guard(started.subject);
      const earlier = endOf(workspace, started.subject);
      return earlier ?? recordEnd(action, started, { error: cancelled() });
    });
    // The process that runs it sees the end, stops its runner, and then releases the lease.
    const deadline = performance.now() + LEASE_MS;
    while ((await isHeld(workspace, started.payload.lease)) && performance.now() < deadline) {
      await sleep(POLL_MS);
    }
    return summarise(workspace, started);
  },
});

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

/** Only replicas that were apart can hold two ends. A success then wins. */
export function endOf({ db }: Workspace, runId: string): Ended | undefined {
  const ends = eventsOf(db, runId, runEnded);
  ends.sort((a, b) => a.id.localeCompare(b.id));
  return ends.find(({ payload }) => payload.outcome === "succeeded") ?? ends[0];
}

export function cancelled() {
  const hint = "Nothing was proposed. Start a new run when you want one.";
  return new CountersignError("RUN_CANCELLED", "The run was cancelled.", hint);
}
