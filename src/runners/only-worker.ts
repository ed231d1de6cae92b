import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Lease } from "../store/log/port.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import { LEASE_MS } from "./lease.ts";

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
