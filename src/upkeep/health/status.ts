import * as z from "zod";
import { hasCode } from "../../base/errors.ts";
import { formats } from "../../base/formats.ts";
import { countWaiting } from "../../review/inbox.ts";
import { proposalsView } from "../../review/proposals-view.ts";
import { inspecting } from "../../store/engines/sqlite/inspect.ts";
import { ledgerFile } from "../../store/engines/sqlite/log.ts";
import { countOf, eventSet } from "../../store/views/events.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { withoutPassword } from "../../store/workspace/place.ts";
import { draftRevisions } from "../../store/workspace/watcher.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { inventory, takeInventory } from "./inventory.ts";
import { refusedFiles } from "./quarantine.ts";

export const status = defineOperation({
  name: "status",
  summary: "Say where the store is and what it holds",
  access: "read",
  input: z.object({
    inventory: z
      .boolean()
      .default(false)
      .describe("Also measure the files and all content, which reads it once"),
  }),
  output: z.object({
    store: z.string(),
    engine: z.string().nullable().describe("Where the ledger is, unless it is in that folder"),
    actor: z.string(),
    eventCount: z.int(),
    eventSetHash: z.string().describe("Equal for equal sets of events, in any order"),
    proposalCount: z.int(),
    waiting: z.int(),
    quarantined: z.int(),
    haltedAt: z.int().nullable().describe("The position of an event too new to be read here"),
    newerFormat: z.boolean().describe("A newer program upgraded the ledger; writes are refused"),
    inventory: inventory.nullable(),
  }),
  async run({ workspace, actor }, input) {
    const { place, views } = workspace;
    const { db, isReadable } = await foldedViews(workspace);
    const version = place.engine
      ? undefined
      : await inspecting(ledgerFile(place.store), (ledger) => ledger.version());
    return {
      store: place.store,
      engine: place.engine ? withoutPassword(place.engine) : null,
      actor,
      ...eventSet(db),
      proposalCount: countOf(db, "proposals"),
      waiting: countWaiting(db, isReadable ? await draftRevisions(workspace) : []),
      haltedAt: views.haltedAt?.position ?? null,
      quarantined:
        countOf(db, "set_aside") + (views.haltedAt ? 1 : 0) + (await refusedFiles(place)).length,
      newerFormat: !isReadable || (version ?? 0) > formats.sqlite.current,
      inventory: input.inventory && isReadable ? await takeInventory(workspace) : null,
    };
  },
});

/** Where a newer ledger's tables cannot be read at all, the views still say what was last seen. */
async function foldedViews({ db, views }: Workspace) {
  try {
    return { db: await db.including(), isReadable: true };
  } catch (error) {
    if (!hasCode(error, "NEWER_FORMAT")) throw error;
    return { db: await views.asLastFolded(proposalsView), isReadable: false };
  }
}
