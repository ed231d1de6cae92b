import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { hasCode } from "../../base/errors.ts";
import { requirePerson } from "../../store/workspace/actor.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { requireNoSecrets } from "../../trust/secrets/guard.ts";
import { unknownSigners } from "../../trust/trust-operations.ts";
import { refuseFileError } from "./folder.ts";
import { arrivals } from "./receive.ts";
import { agreementWith, type Moves, reconcile } from "./reconcile.ts";
import { findRemote, openRemote, type Remote, remoteKind } from "./remote.ts";
import type { Tally } from "./transfer.ts";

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

/** Whoever loses a race to publish starts again from what the winner left. */
async function untilPublished(call: Call, remote: Remote, input: z.output<typeof syncInput>) {
  const moves: Moves = { pulls: [], pushes: [] };
  for (let attempt = 1; ; attempt++) {
    const replica = await openRemote(call, remote, input.pull ?? false);
    try {
      await reconcile(call, replica, input, moves);
      return moves;
    } catch (error) {
      if (!hasCode(error, "REMOTE_MOVED") || attempt === ATTEMPTS) throw error;
    } finally {
      await replica.close?.();
    }
    await sleep(Math.random() * attempt * PAUSE_MS);
  }
}
