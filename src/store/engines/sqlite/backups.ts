import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Database } from "../../../base/sqlite/database.ts";
import { readCursor, writeCursor } from "../../log/cursors.ts";
import type { Log } from "../../log/port.ts";
import { readerOf } from "./schema.ts";

const CURSOR = "backups";

/** A consistent copy, also while others write. */
export async function copyDatabase(from: string, to: string): Promise<void> {
  const source = Database.openToRead(from);
  try {
    await source.copyTo(to);
  } finally {
    source.close();
  }
}

/** Backups are remembered so that `compact` can name those that an erasure has not reached. */
export async function noteBackups(log: Log, files: readonly string[]): Promise<void> {
  await writeCursor(log, CURSOR, [...new Set([...(await notedBackups(log)), ...files])]);
}

export async function notedBackups(log: Log): Promise<string[]> {
  return (await readCursor(log, CURSOR)) ?? [];
}

/** Of the noted backups and the store's own `.bak` files, those that hold any of the content. */
export async function backupsHolding(
  log: Log,
  folder: string,
  hashes: readonly string[],
): Promise<string[]> {
  const beside = (await readdir(folder))
    .filter((name) => name.endsWith(".bak"))
    .map((name) => join(folder, name));
  return [...(await notedBackups(log)), ...beside].filter(
    (file) => existsSync(file) && holdsAny(file, hashes),
  );
}

function holdsAny(file: string, hashes: readonly string[]): boolean {
  const db = Database.openToRead(file);
  try {
    return hashes.some((hash) => readerOf(db).content(db, hash));
  } catch {
    // One that cannot be read cannot be ruled out.
    return hashes.length > 0;
  } finally {
    db.close();
  }
}
