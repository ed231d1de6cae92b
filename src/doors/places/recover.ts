import { existsSync } from "node:fs";
import { mkdtemp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { explain, fail, hasCode } from "../../base/errors.ts";
import { inodeOf } from "../../base/sqlite/database.ts";
import { releaseClosedDatabases } from "../../base/sqlite/release.ts";
import { copyDatabase } from "../../store/engines/sqlite/backups.ts";
import { ledgerFile } from "../../store/engines/sqlite/log.ts";
import { discardViews, viewsFile } from "../../store/views/file.ts";
import { requirePerson } from "../../store/workspace/actor.ts";
import { restoreMark } from "../../store/workspace/log-in-place.ts";
import { invoke } from "../../store/workspace/operation.ts";
import type { Place } from "../../store/workspace/place.ts";
import { restore } from "../../upkeep/health/backup.ts";
import { type Mover, opened } from "./copy.ts";

/** The ways out of a store whose ledger is lost, or too damaged for any operation to run. */

/** What keeps the store from being used, if that is something a restore mends. */
export async function lossAt(place: Place): Promise<string | undefined> {
  try {
    await opened(place, ({ db }) => db.refresh());
    return undefined;
  } catch (error) {
    if (!hasCode(error, "LEDGER_LOST", "STORE_CORRUPT", "RESTORE_UNFINISHED")) throw error;
    return explain(error).code;
  }
}

/** Restores into an empty store, and touches this one only once that has verified. */
export async function restoreLost(mover: Mover, place: Place, file: string) {
  const store = await mkdtemp(join(place.store, "copy.tmp-"));
  try {
    const restored = await opened({ root: place.root, store }, (workspace) =>
      invoke(restore, { ...mover, workspace }, { file }),
    );
    const replaced = await keepRemains(place);
    await copyDatabase(ledgerFile(store), ledgerFile(place.store));
    await forgetLoss(place);
    return { ...restored, replaced };
  } finally {
    await releaseClosedDatabases();
    await rm(store, { recursive: true, force: true });
  }
}

/** Goes on with whatever the ledger still holds, if it opens, and else with an empty one. */
export async function startAfresh(mover: Mover, place: Place) {
  requirePerson(mover);
  const loss =
    (await lossAt(place)) ??
    fail("INVALID_INPUT", "This store has lost nothing.", "Nothing was changed. Go on using it.");
  const opens = place.engine || (loss !== "STORE_CORRUPT" && inodeOf(ledgerFile(place.store)));
  const replaced = opens ? null : await keepRemains(place);
  await forgetLoss(place);
  return { eventCount: (await opened(place, ({ db }) => db.refresh())).position, replaced };
}

/** Renames what is left of the ledger, with its write-ahead log, and says where that is. */
async function keepRemains({ store }: Place): Promise<string | null> {
  const live = ledgerFile(store);
  const kept = `${live}.${Date.now()}.bak`;
  await releaseClosedDatabases();
  for (const suffix of ["", "-wal"]) {
    if (inodeOf(live + suffix)) await rename(live + suffix, kept + suffix);
  }
  for (const suffix of ["", "-wal", "-shm"]) await rm(live + suffix, { force: true });
  return [kept, `${kept}-wal`].find((file) => existsSync(file)) ?? null;
}

async function forgetLoss(place: Place): Promise<void> {
  await releaseClosedDatabases();
  await discardViews(viewsFile(place.store));
  await rm(restoreMark(place), { force: true });
}
