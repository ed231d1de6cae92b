import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail } from "../../base/errors.ts";
import type { Report } from "../../base/progress.ts";
import { inodeOf } from "../../base/sqlite/database.ts";
import { ledgerFile } from "../engines/sqlite/log.ts";
import type { Log } from "../log/port.ts";
import { openLog, requireLedger } from "./engines.ts";
import { readIfThere } from "./home.ts";
import type { Place } from "./place.ts";

const POLL_MS = 500;
const UNDER_WAY = "";

/** Empty during a restore, and different after each. */
export const restoreMark = ({ store }: Place) => join(store, "last-restore");

export interface InPlace {
  /** Whether the store was switched, deleted or restored since it was opened. Its log then refuses. */
  hasMoved(): boolean;
  /** Runs `work` on the log while every other use of it, here or in any process, is refused. */
  restoring<T>(work: (log: Log) => Promise<T>): Promise<T>;
}

/**
 * A place's log, for as long as it is that place's. A write is acknowledged only if that still holds
 * after its commit. So whoever first switches, and then copies, has every acknowledged write.
 */
export async function openLogInPlace(
  place: Place,
  report?: Report,
): Promise<InPlace & { log: Log }> {
  let lastRestore = requireNoRestore(place);
  const file = ledgerFile(place.store);
  const found = inodeOf(file);
  const log = await openLog(place.engine ?? place.store, report);
  const inode = found ?? inodeOf(file);

  const hasMoved = () =>
    place.isCurrent?.() === false ||
    (!place.engine &&
      (inode === undefined ||
        inodeOf(file) !== inode ||
        readIfThere(restoreMark(place)) !== lastRestore));

  function requireInPlace(): void {
    if (!hasMoved()) return;
    if (!place.engine) requireLedger(place.store);
    fail(
      "STORE_MOVED",
      `The store at ${place.store} was switched, deleted or restored while this program had it open.`,
      "Start the program again. Look at `countersign log` before you repeat a write, which may have been stored.",
    );
  }

  async function checked<T>(work: () => Promise<T>): Promise<T> {
    requireInPlace();
    return work().finally(requireInPlace);
  }

  return {
    hasMoved,
    async restoring(work) {
      requireInPlace();
      writeFileSync(restoreMark(place), UNDER_WAY, { mode: 0o600, flush: true });
      try {
        return await work(log);
      } finally {
        lastRestore = randomUUID();
        writeFileSync(restoreMark(place), lastRestore, { flush: true });
      }
    },
    log: {
      ...log,
      append: (batch) => checked(() => log.append(batch)),
      putContent: (contents) => checked(() => log.putContent(contents)),
      dropContent: (hashes) => checked(() => log.dropContent(hashes)),
      // Every read of the views starts here.
      async head() {
        requireInPlace();
        return log.head();
      },
      // To find a request's key is to acknowledge it.
      async findByKey(key) {
        const entry = await log.findByKey(key);
        if (entry) requireInPlace();
        return entry;
      },
      async changed(position, signal) {
        const moved = new AbortController();
        const timer = setInterval(() => hasMoved() && moved.abort(), POLL_MS);
        const ended = AbortSignal.any([signal, moved.signal]);
        await log.changed(position, ended).finally(() => clearInterval(timer));
      },
    },
  };
}

/** What the mark holds. */
export function requireNoRestore(place: Place): string | undefined {
  const mark = readIfThere(restoreMark(place));
  if (mark !== UNDER_WAY) return mark;
  return fail(
    "RESTORE_UNFINISHED",
    `A restore of ${place.store} is under way, or was interrupted.`,
    "Wait for it to end. If it was interrupted, run `countersign restore <backup>` again.",
  );
}
