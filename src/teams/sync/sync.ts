import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { hasCode } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { jsonIn } from "../../base/json.ts";
import { writeCursor } from "../../store/log/cursors.ts";
import type { Log, StoredEntry } from "../../store/log/port.ts";
import { requirePerson } from "../../store/workspace/actor.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { requireNoSecrets } from "../../trust/secrets/guard.ts";
import { unknownSigners } from "../../trust/trust-operations.ts";
import { refuseFileError } from "./folder.ts";
import { arrivals, receive, storeReplica } from "./receive.ts";
import { findRemote, openRemote, type Remote, remoteKind } from "./remote.ts";
import { arrivalStamp, type Ids, type Replica } from "./replica.ts";
import { SpillingMap } from "./spilling-map.ts";
import { isWaiting, send, type Tally } from "./transfer.ts";

const ATTEMPTS = 12;
const PAUSE_MS = 100;

const syncInput = z.object({
  remote: z
    .string()
    .optional()
    .describe("A name or an address; by default the only named remote, else git's origin"),
  pull: z.boolean().optional().describe("Send nothing"),
  full: z.boolean().optional().describe("Compare everything, not only what is new"),
});

export const previewSync = defineOperation({
  name: "sync.preview",
  summary: "Say whether a sync would be the first to a remote, and what would then leave",
  access: "read",
  local: true,
  input: syncInput.pick({ remote: true }),
  output: z.object({
    remote: z.string(),
    kind: remoteKind,
    first: z.boolean(),
    leaving: z.array(z.object({ type: z.string(), events: z.int() })),
  }),
  async run(call, input) {
    const { ledger, db } = call.workspace;
    const { name, kind } = await findRemote(call, input.remote);
    const first = !(await agreementWith(ledger.log, name)).hasSent;
    const sql = "SELECT type, count(*) AS events FROM events GROUP BY type ORDER BY 2 DESC, 1";
    const leaving = first ? db.all<{ type: string; events: number }>(sql) : [];
    return { remote: name, kind, first, leaving };
  },
});

export const sync = defineOperation({
  name: "sync",
  summary: "Exchange what is missing with a folder, a git remote, another store or a server",
  access: "write",
  local: true,
  input: syncInput,
  output: arrivals.extend({ remote: z.string(), received: z.int(), sent: z.int() }),
  async run(call, input) {
    const remote = await findRemote(call, input.remote);
    if (!input.pull) {
      const { hasSent } = await agreementWith(call.workspace.ledger.log, remote.name);
      if (!hasSent) requirePerson(call, `send the ledger to ${remote.name} for the first time`);
      await requireNoSecrets(call.workspace, "The sync", "store");
    }
    const { pulls, pushes } = await untilPublished(call, remote, input).catch(refuseFileError);
    const all = [...pulls, ...pushes];
    const sum = (some: Tally[], field: "created" | "existing" | "unlisted") =>
      some.reduce((total, each) => total + each[field], 0);
    return {
      remote: remote.name,
      received: sum(pulls, "created"),
      sent: sum(pushes, "created"),
      created: sum(all, "created"),
      existing: sum(pulls, "existing"),
      conflicts: all.flatMap(({ conflicts }) => conflicts),
      problems: all.flatMap(({ problems }) => problems),
      unlisted: sum(all, "unlisted"),
      unknownSigners: await unknownSigners(call.workspace),
    };
  },
});

/** If another sync published first, it starts again from the remote's new state. */
async function untilPublished(call: Call, remote: Remote, input: z.output<typeof syncInput>) {
  const moves: Moves = { pulls: [], pushes: [] };
  for (let attempt = 1; ; attempt++) {
    let replica: Replica | undefined;
    try {
      replica = await openRemote(call, remote, input.pull ?? false);
      await reconcile(call, replica, input, moves);
      return moves;
    } catch (error) {
      if (!hasCode(error, "REMOTE_MOVED") || attempt === ATTEMPTS) throw error;
    } finally {
      await replica?.close?.();
    }
    await sleep(Math.random() * attempt * PAUSE_MS);
  }
}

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

async function agreementWith(log: Log, remote: string): Promise<Agreement> {
  return agreement.safeParse(jsonIn((await log.getCursor(cursorName(remote))) ?? "")).data ?? {};
}

export interface Moves {
  pulls: Tally[];
  pushes: Tally[];
}

/** Takes what the remote has gained, then sends what it lacks. Notes each step in `moves`. */
async function reconcile(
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
    const tally = await receive(call, remote, { cursor: agreed.theirs, unwanted, reached });
    return { isKnown, tally };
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
    const sent = await send(call, {
      from: storeReplica(workspace, actor, isEcho),
      to: { ...remote, putEvents },
      cursor: ours,
      reached: (cursor) => (ours = cursor),
    });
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
