import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { jsonIn } from "../../base/json.ts";
import { writeCursor } from "../../store/log/cursors.ts";
import type { Log, StoredEntry } from "../../store/log/port.ts";
import { erasedHashes } from "../../store/views/erased.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { noteSending } from "../../upkeep/erasure/exposure.ts";
import { receive, storeReplica } from "./receive.ts";
import { arrivalStamp, type Ids, type Replica } from "./replica.ts";
import { SpillingMap } from "./spilling-map.ts";
import { isWaiting, type Tally, transfer } from "./transfer.ts";

/**
 * How far a store and one remote agree. It is a cursor of the store's log, so a restored store goes
 * back with it. `ours` holds only as long as the remote knows `theirs`, which was taken after it.
 */
const agreement = z.object({
  theirs: z.string().optional(),
  ours: z.string().optional(),
  hasSent: z.boolean().optional(),
});
type Agreement = z.output<typeof agreement>;

const cursorName = (remote: string) => `sync ${sha256(remote)}`;

export async function agreementWith(log: Log, remote: string): Promise<Agreement> {
  return agreement.safeParse(jsonIn((await log.getCursor(cursorName(remote))) ?? "")).data ?? {};
}

export interface Moves {
  pulls: Tally[];
  pushes: Tally[];
}

/** Takes what the remote has gained, then sends what it lacks. Notes each step in `moves`. */
export async function reconcile(
  call: Call,
  remote: Replica,
  { pull: isPullOnly, full }: { pull?: boolean; full?: boolean },
  moves: Moves,
): Promise<void> {
  const { workspace, actor } = call;
  const { log } = workspace.ledger;
  let agreed = await agreementWith(log, remote.name);
  if (full) agreed = { hasSent: agreed.hasSent };

  const save = (changes: Agreement) =>
    writeCursor(log, cursorName(remote.name), Object.assign(agreed, changes));

  async function pull(unwanted?: Ids) {
    const isKnown = agreed.theirs !== undefined && (await remote.knows(agreed.theirs));
    if (!isKnown) agreed = { hasSent: agreed.hasSent };
    const reached = (theirs: string) => theirs !== agreed.theirs && save({ theirs });
    return {
      isKnown,
      tally: await receive(call, remote, { cursor: agreed.theirs, unwanted, reached }),
    };
  }

  const head = await log.head();
  const first = await pull();
  moves.pulls.push(first.tally);
  if (isPullOnly) return;

  const stamp = arrivalStamp(remote.name);
  const isEcho = ({ position, arrival }: StoredEntry) => position > head && arrival === stamp;
  const given = new SpillingMap();
  const putEvents: Replica["putEvents"] = (events, from) => {
    for (const { id } of events) given.set(id);
    return remote.putEvents(events, from);
  };
  try {
    let { ours } = agreed;
    await noteSending(log);
    const sent = await transfer(call, {
      from: storeReplica(workspace, actor, isEcho),
      to: { ...remote, putEvents },
      cursor: ours,
      reached: (cursor) => (ours = cursor),
    });
    await remote.dropContent?.(erasedHashes(await workspace.db.refresh()));
    await remote.publish?.();
    await noteSending(log);
    moves.pushes.push(sent);
    if (isWaiting(first.tally)) return await save({ hasSent: true });

    // Reading past our own writes gives the cursor that will show whether the remote has lost them.
    const second = await pull(given);
    moves.pulls.push({ ...second.tally, existing: 0 });
    await save({ hasSent: true, ...(second.isKnown && !isWaiting(second.tally) && { ours }) });
  } finally {
    given.close();
  }
}
