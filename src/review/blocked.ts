import { isPerson } from "../store/workspace/actor.ts";
import type { Call, Workspace } from "../store/workspace/workspace.ts";

/** Who is waiting right now is no evidence. It is a lease, which a crash cannot leave behind. */

const PREFIX = "blocked/";
const LEASE_MS = 30_000;

/**
 * Marks an agent as blocked until the returned function is called. With `lingers`, the mark lapses
 * by itself, so that it spans the gap between two waits.
 */
export function markBlocked({ workspace, actor }: Call, proposalId: string) {
  if (isPerson(actor)) return async () => {};
  const { log } = workspace.ledger;
  // The mark only orders the inbox: a store that cannot take it must not end the wait.
  const renew = () =>
    log.acquireLease(`${PREFIX}${proposalId}/${actor}`, actor, LEASE_MS).catch(() => undefined);
  let renewal = renew();
  const timer = setInterval(() => {
    renewal = renew();
  }, LEASE_MS / 3);
  return async ({ lingers }: { lingers: boolean }) => {
    clearInterval(timer);
    const lease = await renewal;
    if (lease && !lingers) await log.releaseLease(lease).catch(() => {});
  };
}

/** The agents that wait right now, by proposal. */
export async function blockedAgents({ ledger }: Workspace): Promise<Map<string, string[]>> {
  const blocked = new Map<string, string[]>();
  for (const { name, holder } of await ledger.log.heldLeases(PREFIX)) {
    const [, proposalId = ""] = name.split("/");
    blocked.set(proposalId, [...(blocked.get(proposalId) ?? []), holder]);
  }
  return blocked;
}
