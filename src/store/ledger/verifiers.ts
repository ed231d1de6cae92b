import { type KeyObject, verify } from "node:crypto";
import { availableParallelism } from "node:os";
import type { Worker } from "node:worker_threads";

/** Fewer are verified in less time than a thread takes to start. */
const FOR_A_THREAD = 200;
const MOST_THREADS = 4;

export type Claim = [message: Uint8Array, key: KeyObject, signature: Uint8Array];

interface Thread {
  worker: Worker;
  waiting: { resolve(verdicts: boolean[]): void; reject(error: unknown): void }[];
}

const threads = new Set<Thread>();

/**
 * A long list goes to one other thread. Node's own pool would spread it over more threads than
 * there may be cores, and so slow this one, which has the rest of the work to do.
 */
export async function verifyAll(claims: readonly Claim[]): Promise<boolean[]> {
  if (claims.length < FOR_A_THREAD) return claims.map((claim) => verify(null, ...claim));
  const { worker, waiting } = leastBusy();
  worker.ref();
  worker.postMessage(claims);
  return new Promise((resolve, reject) => void waiting.push({ resolve, reject }));
}

function leastBusy(): Thread {
  const [thread] = [...threads].sort((one, other) => one.waiting.length - other.waiting.length);
  const hasRoom = threads.size < Math.min(availableParallelism(), MOST_THREADS);
  return !thread || (thread.waiting.length > 0 && hasRoom) ? startThread() : thread;
}

function startThread(): Thread {
  // Loaded here, since few commands need it and every one would pay.
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const worker = new Worker(new URL("verifier.mjs", import.meta.url), { execArgv: [] });
  const thread: Thread = { worker, waiting: [] };
  worker.on("message", (verdicts: boolean[]) => {
    thread.waiting.shift()?.resolve(verdicts);
    if (thread.waiting.length === 0) worker.unref();
  });
  worker.on("error", (error) => {
    threads.delete(thread);
    for (const list of thread.waiting) list.reject(error);
  });
  threads.add(thread);
  return thread;
}
