import type { Workspace } from "./workspace.ts";

/** Yields the log's head at once and whenever it moves, until the signal or the timeout ends it. */
export async function* positions(
  { db, ledger }: Workspace,
  signal: AbortSignal,
  timeoutSeconds?: number,
) {
  // Not `AbortSignal.timeout`: inside `any`, Node 20 may collect it before it fires.
  const timeUp = new AbortController();
  const timer =
    timeoutSeconds === undefined
      ? undefined
      : setTimeout(() => timeUp.abort(), timeoutSeconds * 1000);
  const ended = AbortSignal.any([signal, timeUp.signal]);
  try {
    do {
      const head = await ledger.log.head();
      yield head;
      db.release();
      await ledger.log.changed(head, ended);
    } while (!ended.aborted);
  } finally {
    clearTimeout(timer);
  }
}
