import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CountersignError, messageOf } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import { refusals } from "../store/log/refusals.ts";
import { act, firstOutcome } from "../store/workspace/action.ts";
import type { Call, Workspace } from "../store/workspace/workspace.ts";
import type { Declaration } from "./declaration.ts";
import { runStarted } from "./events.ts";
import { hold } from "./hold.ts";
import { concealer } from "./keys.ts";
import { holdLease } from "./lease.ts";
import { keepSnapshot, requestFor } from "./request.ts";
import { identify, recordDeclaration } from "./revisions.ts";
import { findRun, type RunSummary, summarise } from "./runs.ts";
import { clearToSend } from "./send.ts";
import type { Task } from "./task.ts";

const POLL_MS = 200;

/** The runs that this process holds, by store and run id. */
const holding = new WeakMap<Workspace["ledger"], Map<string, Promise<void>>>();

/**
 * Records the run and returns its id, while the runner works on until `call.signal` aborts.
 * A repeated request gets the first run's id, and nothing runs. A request that starts several
 * runs names a `step` for each.
 */
export async function startRun<Output>(
  call: Call,
  runner: Declaration,
  task: Task<Output>,
  step = "",
): Promise<string> {
  const { workspace } = call;
  const earlier = await firstOutcome(call, step);
  if (earlier) return earlier.subject;

  const asked = await requestFor(workspace, task);
  const { request, send } = await clearToSend(workspace, runner, task, asked);
  // Held before the run is recorded, so that no reader finds it without a holder.
  const lease = await holdLease(workspace, `run:${randomUUID()}`);
  if (!lease) throw refusals.leaseLost("this run");
  const started = await act(
    call,
    async (action) => {
      const event = action.record(runStarted, action.newSubject(), {
        task: task.name,
        about: task.about,
        runner: identify(runner),
        snapshot: await keepSnapshot(action, task, request),
        lease: lease.name,
      });
      recordDeclaration(action, runner, "source:settings");
      return event;
    },
    step,
  );
  const runId = started.subject;
  const isDuplicate = started.payload.lease !== lease.name;
  if (isDuplicate) return runId;

  const held = holding.get(workspace.ledger) ?? new Map<string, Promise<void>>();
  const ending = hold({
    call,
    task,
    runner,
    started,
    lease,
    send,
    conceal: concealer(runner, request),
  })
    .catch((error: unknown) => call.report(`Run ${shortId(runId)} has no end: ${messageOf(error)}`))
    .finally(() => held.delete(runId));
  holding.set(workspace.ledger, held.set(runId, ending));
  return runId;
}

/** Waits until the run is over, whichever process holds it. */
export async function awaitRun({ workspace, signal }: Call, runId: string): Promise<RunSummary> {
  await holding.get(workspace.ledger)?.get(runId);
  for (;;) {
    await workspace.db.refresh();
    const run = await summarise(workspace, findRun(workspace, runId));
    if (run.status !== "running" || signal.aborted) return run;
    await sleep(POLL_MS);
  }
}

/** What the task's `finish` made. Any other end is thrown, with the run to look at. */
export function madeBy({ runId, status, made, error }: RunSummary): Record<string, string> {
  if (status === "succeeded") return made;
  const { code, message, hint } = error ?? {
    code: "INTERRUPTED",
    message: "The run goes on in another process.",
    hint: "It needs nothing from you.",
  };
  const where = `See \`countersign run show ${shortId(runId)}\`.`;
  throw new CountersignError(code.toUpperCase() as Uppercase<string>, message, `${hint} ${where}`);
}

/** For a process about to close its store: its aborted runs then end as cancelled, not crashed. */
export async function heldRunsEnded(workspace: Workspace): Promise<void> {
  for (const ending of holding.get(workspace.ledger)?.values() ?? []) await ending;
}
