import type { Database } from "../../../base/sqlite/database.ts";
import type { Appended, Batch, Content, Entry } from "../../log/port.ts";
import { refusals } from "../../log/refusals.ts";
import { holdsLease } from "./leases.ts";
import { prefixOf } from "./schema.ts";

/** Every refusal comes before the first write, so a refused batch can share a transaction. */
export function appendBatch(db: Database, batch: Batch): Appended[] {
  if (batch.lease && !holdsLease(db, batch.lease)) throw refusals.leaseLost(batch.lease.name);
  const positions = storedPositions(db, batch);
  const isReplay = batch.entries.length > 0 && batch.entries.every(({ id }) => positions.has(id));
  if (batch.guard && !isReplay) requireUnchanged(db, batch.guard);

  // A replay must not bring back content that was erased since.
  if (!isReplay) insertContents(db, batch.contents ?? []);
  if (batch.cursor) {
    db.run("REPLACE INTO cursors VALUES (?, ?)", batch.cursor.name, batch.cursor.value);
  }
  const recordedAt = new Date().toISOString();
  return batch.entries.map((entry) => {
    const stored = positions.get(entry.id);
    if (stored !== undefined) {
      addSignatures(db, stored, entry);
      return { position: stored, created: false };
    }
    const position = insertEntry(db, entry, recordedAt);
    positions.set(entry.id, position);
    return { position, created: true };
  });
}

export function insertContents(db: Database, contents: readonly Content[]): void {
  for (const { hash, bytes } of contents) {
    const prefix = prefixOf(hash);
    if (db.get("SELECT 1 FROM contents WHERE prefix = ? AND hash = ?", prefix, hash)) continue;
    // The driver binds empty bytes as NULL.
    db.run("INSERT INTO contents VALUES (?, ?, coalesce(?, x''))", prefix, hash, bytes);
  }
}

/** Where the batch's entries already stand, by id. Refuses a key that names another event. */
function storedPositions(db: Database, { entries, keepConflicts }: Batch): Map<string, number> {
  const positions = new Map<string, number>();
  const idsByKey = new Map<string, string>();
  for (const { id, key } of entries) {
    const sameKey = db.all<{ id: string; position: number }>(
      "SELECT id, position FROM entries WHERE key_prefix = ? AND key = ?",
      prefixOf(key),
      key,
    );
    const stored = sameKey.find((row) => row.id === id);
    if (stored) positions.set(id, stored.position);
    else if (!keepConflicts && (sameKey.length > 0 || (idsByKey.get(key) ?? id) !== id)) {
      throw refusals.keyConflict();
    }
    idsByKey.set(key, id);
  }
  return positions;
}

function requireUnchanged(db: Database, { tags, after }: NonNullable<Batch["guard"]>): void {
  for (const tag of tags) {
    if (db.get("SELECT 1 FROM tags WHERE tag = ? AND position > ?", tag, after)) {
      throw refusals.guardFailed();
    }
  }
}

function insertEntry(db: Database, entry: Entry, recordedAt: string): number {
  const { rowId: position } = db.run(
    "INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
    prefixOf(entry.id),
    prefixOf(entry.key),
    entry.id,
    entry.key,
    entry.body,
    JSON.stringify([...new Set(entry.signatures)]),
    entry.arrival ?? null,
    recordedAt,
  );
  for (const tag of entry.tags) db.run("REPLACE INTO tags VALUES (?, ?)", tag, position);
  return position;
}

function addSignatures(db: Database, position: number, { body, signatures }: Entry): void {
  for (const signature of signatures) {
    db.run(
      `INSERT OR IGNORE INTO later_signatures SELECT ?1, ?2 FROM entries
       WHERE position = ?1 AND body = ?3 AND ?2 NOT IN (SELECT value FROM json_each(signatures))`,
      position,
      signature,
      body,
    );
  }
}
