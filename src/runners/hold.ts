import { setTimeout as sleep } from "node:timers/promises";
import { CountersignError, explain } from "../base/errors.ts";
import type { Lease } from "../store/log/port.ts";
import { refusals } from "../store/log/refusals.ts";
import { excerpt } from "../store/views/full-text.ts";
import { act } from "../store/workspace/action.ts";
import type { Action, Call } from "../store/workspace/workspace.ts";
import { actorOf, type Declaration } from "./declaration.ts";
import { endOf, recordEnd } from "./end.ts";
import type { Ended, Started } from "./events.ts";
import type { Reply } from "./exchange.ts";
import type { Conceal } from "./keys.ts";
import { holdLease, LEASE_MS, setProgress } from "./lease.ts";
import { parseOutput } from "./output.ts";
import type { Send } from "./send.ts";
import type { Task } from "./task.ts";

const LONGEST_MESSAGE = 4_000;
const TICK_MS = 200;
const RENEW_MS = LEASE_MS / 5;

export interface Held {
  call: Call;
  task: Task;
  runner: Declaration;
  started: Started;
  lease: Lease;
  send: Send;
  conceal: Conceal;
}

/** Carries out a started run, records its end, and releases the lease once the runner has exited. */
export async function hold(run: Held): Promise<void> {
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

export function cancelled() {
  const hint = "Nothing was proposed. Start a new run when you want one.";
  return new CountersignError("RUN_CANCELLED", "The run was cancelled.", hint);
}

function timedOut({ name, timeoutSeconds }: Declaration) {
  return new CountersignError(
    "RUN_TIMED_OUT",
    `Runner ${name} had not answered after ${timeoutSeconds} s, and was stopped.`,
    "Give it less to do, or add it again with a longer --timeout.",
  );
}
