import { unless } from "../base/errors.ts";
import type { Lease } from "../store/log/port.ts";
import type { Workspace } from "../store/workspace/workspace.ts";

/** A run is alive while its holder renews a lease. Its progress is a cursor of the same name. */

export const LEASE_MS = 15_000;
const FOR_GOOD_MS = 100 * 365 * 24 * 60 * 60 * 1000;

export function holdLease({ ledger }: Workspace, name: string): Promise<Lease | undefined> {
  return ledger.log.acquireLease(name, "holder", LEASE_MS);
}

/** Looking takes an expired lease for good, so a run once seen as crashed cannot propose later. */
export async function isHeld({ ledger }: Workspace, name: string): Promise<boolean> {
  return !(await unless(["STORE_READ_ONLY"], ledger.log.acquireLease(name, "reader", FOR_GOOD_MS)));
}

export async function setProgress({ ledger }: Workspace, name: string, line: string) {
  await ledger.append({ events: [], cursor: { name, value: line } });
}

export async function progressOf({ ledger }: Workspace, name: string): Promise<string | null> {
  return (await ledger.log.getCursor(name)) || null;
}
