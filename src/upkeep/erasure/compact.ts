import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { messageOf } from "../../base/errors.ts";
import { filesIn } from "../../base/paths.ts";
import type { Report } from "../../base/progress.ts";
import { runStarted } from "../../runners/events.ts";
import { progressOf, setProgress } from "../../runners/lease.ts";
import { backupsHolding } from "../../store/engines/sqlite/backups.ts";
import { inspecting, staleLeases } from "../../store/engines/sqlite/inspect.ts";
import { ledgerFile } from "../../store/engines/sqlite/log.ts";
import { isCopyBeforeUpgrade } from "../../store/engines/sqlite/schema.ts";
import { writeCursor } from "../../store/log/cursors.ts";
import { erasedHashes } from "../../store/views/erased.ts";
import { selectEvents } from "../../store/views/events.ts";
import type { EventOf } from "../../store/workspace/feature.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { quarantineFolder, temporaryFiles } from "./leftovers.ts";
import { earlierStores, holdsAny, passErasures } from "./other-stores.ts";

/** How much had been erased when quarantine was last emptied. */
const EMPTIED_AT = "quarantine";

const REMAINS =
  "Only SQLite is rewritten in full. PostgreSQL's own log and backups, and all of Jazz's history, " +
  "can still hold erased content.";

export const compact = defineOperation({
  name: "compact",
  summary: "Make erasures physical: afterwards no file of the store holds their text",
  access: "write",
  local: true,
  maintainsViews: true,
  input: z.object({}),
  output: z.object({
    dropped: z.int(),
    bytesFreed: z.int(),
    backups: z
      .array(z.string())
      .describe("Backups and earlier stores that still hold erased content"),
  }),
  async run({ workspace, report }) {
    const done = await compactStore(workspace, report);
    const hashes = erasedHashes(await workspace.db.refresh());
    for (const address of hashes.length > 0 ? await earlierStores(workspace.place) : []) {
      const left = await compactEarlier(workspace, address, hashes, report).catch(
        (error: unknown) => {
          report(`The earlier store ${address} was not compacted. ${messageOf(error)}`);
          return [address];
        },
      );
      done.backups = [...new Set([...done.backups, ...left])];
    }
    return done;
  },
});

/** Gives what still holds erased content afterwards. */
async function compactEarlier(
  workspace: Workspace,
  address: string,
  hashes: readonly string[],
  report: Report,
): Promise<string[]> {
  const earlier = await workspace.openBeside(address);
  try {
    // Another ledger may have begun at that address since.
    const [first] = await earlier.ledger.log.read(0, 1);
    if (!first || !(await workspace.ledger.log.findById(first.id))) return [];
    await passErasures(workspace, earlier);
    const { dropped, backups } = await compactStore(earlier, report);
    if (dropped > 0) report(`Dropped erased content from the earlier store ${address} too.`);
    return (await holdsAny(earlier, hashes)) ? [address, ...backups] : backups;
  } finally {
    await earlier.close();
  }
}

async function compactStore(workspace: Workspace, report: Report) {
  const { ledger, db, views, place } = workspace;
  const hashes = erasedHashes(await db.refresh());
  const sizes: number[] = [];
  for (const hash of hashes) {
    const stored = await ledger.log.getContent(hash);
    if (stored) sizes.push(stored.length);
  }
  await forgetProgress(workspace);
  // Also with nothing left to drop: an earlier run may have been cut off before the rewrite.
  await ledger.log.dropContent(hashes);
  await views.scrub();
  if (place.engine && hashes.length > 0) report(REMAINS);
  const emptied = await emptyQuarantine(workspace, hashes.length);
  if (emptied > 0) report(`Emptied quarantine (${emptied} refused by an import).`);
  const inUse = await sweep(workspace);
  const holding = await backupsHolding(ledger.log, place.store, hashes);
  // Nobody asked for the copy that an upgrade keeps, so it does not outlive an erasure.
  const unasked = holding.filter((file) => isCopyBeforeUpgrade(file, ledgerFile(place.store)));
  for (const file of unasked) {
    await rm(file);
    report(`Deleted ${file}, the copy from before an upgrade, which held erased content.`);
  }
  return {
    dropped: sizes.length,
    bytesFreed: sizes.reduce((sum, size) => sum + size, 0),
    backups: [
      ...holding.filter((file) => !unasked.includes(file)),
      ...(hashes.length > 0 ? inUse : []),
    ],
  };
}

/** A killed run leaves its last line of progress in a cursor, and that may quote its input. */
async function forgetProgress(workspace: Workspace): Promise<void> {
  type Started = EventOf<typeof runStarted>["payload"];
  const db = await workspace.db.refresh();
  for (const { payload } of selectEvents<Started>(db, "WHERE type = ?", runStarted.type)) {
    if (await progressOf(workspace, payload.lease)) await setProgress(workspace, payload.lease, "");
  }
}

/** A refused record may hold any part of any text, so after a new erasure none can be kept. */
async function emptyQuarantine({ ledger, place }: Workspace, erased: number): Promise<number> {
  if (erased === Number((await ledger.log.getCursor(EMPTIED_AT)) ?? 0)) return 0;
  const files = await filesIn(quarantineFolder(place));
  await rm(quarantineFolder(place), { recursive: true, force: true });
  await writeCursor(ledger.log, EMPTIED_AT, erased);
  return files.length;
}

/** Clears what killed processes left, and returns the temporary copies that may still be in use. */
async function sweep({ ledger, place }: Workspace): Promise<string[]> {
  const temporary = await temporaryFiles(place);
  const stale = temporary.filter(({ isStale }) => isStale).map(({ path }) => path);
  // Sync's copies of git remotes are a cache, and may hold what was erased.
  for (const path of [...stale, join(place.store, "mirrors")]) {
    await rm(path, { recursive: true, force: true });
  }
  const leases = place.engine ? [] : await inspecting(ledgerFile(place.store), staleLeases);
  for (const lease of leases) await ledger.log.releaseLease(lease);
  return temporary.filter(({ isStale }) => !isStale).map(({ path }) => path);
}
