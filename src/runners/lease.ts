import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { unless } from "../base/errors.ts";
import type { Lease } from "../store/log/port.ts";
import type { Workspace } from "../store/workspace/workspace.ts";

/** A run is alive while its holder renews a lease. Its progress is a cursor of the same name. */

export const LEASE_MS = 15_000;
const FOREVER_MS = 100 * 365 * 24 * 60 * 60 * 1000;

export function holdLease({ ledger }: Workspace, name: string): Promise<Lease | undefined> {
  return ledger.log.acquireLease(name, "holder", LEASE_MS);
}

/** It takes an expired lease permanently, so a run once reported as crashed cannot propose later. */
export async function isHeld({ ledger }: Workspace, name: string): Promise<boolean> {
  return !(await unless(["STORE_READ_ONLY"], ledger.log.acquireLease(name, "reader", FOREVER_MS)));
}

export async function setProgress({ ledger }: Workspace, name: string, line: string) {
  await ledger.append({ events: [], cursor: { name, value: line } });
}

export async function progressOf({ ledger }: Workspace, name: string): Promise<string | null> {
  return (await ledger.log.getCursor(name)) || null;
}

/** Does `work` under a lease that is renewed meanwhile. Nothing, if another process holds it. */
export async function asOnlyWorker<Result>(
  { ledger: { log } }: Workspace,
  name: string,
  work: (lease: Lease) => Promise<Result>,
): Promise<Result | undefined> {
  const holder = randomUUID();
  const acquire = () => log.acquireLease(name, holder, LEASE_MS);
  const lease = await acquire();
  if (!lease) return undefined;
  // A renewal that fails shows at the next write, which the lease fences.
  const renewal = setInterval(() => acquire().catch(() => {}), LEASE_MS / 5);
  try {
    return await work(lease);
  } finally {
    clearInterval(renewal);
    await log.releaseLease(lease);
  }
}

/** Ends early, and quietly, on abort. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}
