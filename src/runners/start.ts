import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { CountersignError, explain, messageOf } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import type { Lease } from "../store/log/port.ts";
import { refusals } from "../store/log/refusals.ts";
import { excerpt } from "../store/views/full-text.ts";
import { act, firstOutcome } from "../store/workspace/action.ts";
import type { Action, Call, Workspace } from "../store/workspace/workspace.ts";
import { actorOf, type Declaration } from "./declaration.ts";
import { type Ended, runStarted, type Started } from "./events.ts";
import { type Conceal, concealer, parseOutput, type Reply } from "./exchange.ts";
import { holdLease, LEASE_MS, setProgress } from "./lease.ts";
import { keepSnapshot, requestFor, type Task } from "./request.ts";
import { identify, recordDeclaration } from "./runners.ts";
import { cancelled, endOf, findRun, type RunSummary, recordEnd, summarise } from "./runs.ts";
import { prepareSend, type Send } from "./send.ts";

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
  const { request, send } = await prepareSend(workspace, runner, task, asked);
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
  const conceal = concealer(runner, request);
  const ending = hold({ call, task, runner, started, lease, send, conceal })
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

const LONGEST_MESSAGE = 4_000;
const TICK_MS = 200;
const RENEW_MS = LEASE_MS / 5;

interface Held {
  call: Call;
  task: Task;
  runner: Declaration;
  started: Started;
  lease: Lease;
  send: Send;
  conceal: Conceal;
}

/** Carries out a started run, records its end, and releases the lease once the runner has exited. */
async function hold(run: Held): Promise<void> {
  const { call, task, started, lease, conceal } = run;
  const reply: Reply = { text: "" };
  try {
    await answer(run, reply).finally(() => {
      reply.text = conceal(reply.text);
      reply.build &&= conceal(reply.build);
    });
    await holdLease(call.workspace, lease.name);
    const output = parseOutput(task.output, reply.text, conceal);
    const { name, revision, kind } = started.payload.runner;
    const runner = { name, revision, isFixture: kind === "fixture" };
    const origin = { runId: started.subject, snapshotId: started.id, runner };
    await end(run, async (action) => {
      const made = await task.finish(action, output, origin);
      return recordEnd(action, started, { reply, made });
    });
  } catch (thrown) {
    const { code, message, hint } = explain(thrown);
    const error = { code, message: conceal(message).slice(0, LONGEST_MESSAGE), hint };
    await end(run, async (action) => recordEnd(action, started, { reply, error }));
  } finally {
    await call.workspace.ledger.log.releaseLease(lease);
  }
}

/** Records an end in the runner's name, unless a cancel came first. */
function end({ call, runner, started, lease }: Held, record: (action: Action) => Promise<Ended>) {
  const runId = started.subject;
  const asRunner = {
    ...call,
    actor: actorOf(runner),
    requestId: call.requestId + runId,
    requestDigest: undefined,
  };
  return act(asRunner, async (action) => {
    action.guard(runId);
    action.conditions.lease = lease;
    return endOf(call.workspace, runId) ?? record(action);
  });
}

async function answer(run: Held, reply: Reply): Promise<void> {
  const { conceal } = run;
  const stop = new AbortController();
  const latest = { line: "" };
  const monitoring = monitor(run, latest, stop.signal).catch((reason: unknown) =>
    stop.abort(reason),
  );
  const progress = (line: string) => {
    latest.line = excerpt(conceal(line));
  };
  try {
    await run.send({ signal: stop.signal, progress, reply });
    stop.signal.throwIfAborted();
  } catch (error) {
    throw stop.signal.reason ?? error;
  } finally {
    stop.abort();
    await monitoring;
  }
}

/** Renews the lease and passes progress on until `done`. It throws the reason to stop early. */
async function monitor(run: Held, latest: { line: string }, done: AbortSignal): Promise<void> {
  const { call, runner, started, lease } = run;
  const { workspace } = call;
  const deadline = performance.now() + runner.timeoutSeconds * 1000;
  let renewedAt = performance.now();
  let shown = "";
  try {
    for (;;) {
      await workspace.db.refresh();
      if (call.signal.aborted || endOf(workspace, started.subject)) throw cancelled();
      if (performance.now() > deadline) throw timedOut(runner);
      if (performance.now() - renewedAt > RENEW_MS) {
        if (!(await holdLease(workspace, lease.name))) throw refusals.leaseLost("this run");
        renewedAt = performance.now();
      }
      if (latest.line !== shown) {
        shown = latest.line;
        call.report(shown);
        await setProgress(workspace, lease.name, shown);
      }
      await sleep(TICK_MS, undefined, { signal: done });
    }
  } finally {
    if (shown) await setProgress(workspace, lease.name, "");
  }
}

function timedOut({ name, timeoutSeconds }: Declaration) {
  return new CountersignError(
    "RUN_TIMED_OUT",
    `Runner ${name} had not answered after ${timeoutSeconds} s, and was stopped.`,
    "Give it less to do, or add it again with a longer --timeout.",
  );
}
