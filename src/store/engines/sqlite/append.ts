import type { Database } from "../../../base/sqlite/database.ts";
import type { Appended, Batch, Entry } from "../../log/port.ts";
import { refusals } from "../../log/refusals.ts";
import { holdsLease } from "./leases.ts";
import {
  entriesUnder,
  entryInserter,
  hasTagMoved,
  insertContents,
  moveTag,
  reader,
} from "./tables.ts";

/** Every refusal comes before the first write, so a refused batch can share a transaction. */
export function appendBatch(db: Database, batch: Batch): Appended[] {
  const { entries, guard, lease, cursor } = batch;
  if (lease && !holdsLease(db, lease)) throw refusals.leaseLost(lease.name);
  const positions = storedPositions(db, batch);
  // A replay passes its guard, and must not bring back content that was erased since.
  if (entries.length === 0 || !entries.every(({ id }) => positions.has(id))) {
    if (guard?.tags.some((tag) => hasTagMoved(db, tag, guard.after))) throw refusals.guardFailed();
    insertContents(db, batch.contents ?? []);
  }
  if (cursor) db.run("REPLACE INTO cursors VALUES (?, ?)", cursor.name, cursor.value);

  const [insert, now] = [entryInserter(db), Date.now()];
  const tagged = new Map<string, number>();
  const appended = entries.map((entry) => {
    const stored = positions.get(entry.id);
    if (stored !== undefined) {
      addSignatures(db, stored, entry);
      return { position: stored, created: false };
    }
    const position = insert(entry, now);
    positions.set(entry.id, position);
    for (const tag of entry.tags) tagged.set(tag, position);
    return { position, created: true };
  });
  for (const [tag, position] of tagged) moveTag(db, tag, position);
  return appended;
}

/** Where the batch's entries already stand, by id. Refuses a key that names another event. */
function storedPositions(db: Database, { entries, keepConflicts }: Batch): Map<string, number> {
  const positions = new Map<string, number>();
  const idsByKey = new Map<string, string>();
  for (const { id, key } of entries) {
    const sameKey = entriesUnder(db, key);
    const stored = sameKey.find((row) => row.id === id);
    if (stored) positions.set(id, stored.position);
    else if (!keepConflicts && (sameKey.length > 0 || (idsByKey.get(key) ?? id) !== id)) {
      throw refusals.keyConflict();
    }
    idsByKey.set(key, id);
  }
  return positions;
}

function addSignatures(db: Database, position: number, { body, signatures }: Entry): void {
  const [stored] = signatures.length > 0 ? reader.page(db, position - 1, 1) : [];
  if (stored?.body !== body) return;
  for (const signature of signatures.filter((each) => !stored.signatures.includes(each))) {
    db.run("INSERT OR IGNORE INTO later_signatures VALUES (?, ?)", position, signature);
  }
}
