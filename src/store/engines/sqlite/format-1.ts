import { progress, type Report } from "../../../base/progress.ts";
import type { Database, SqlValue } from "../../../base/sqlite/database.ts";
import type { StoredEntry } from "../../log/port.ts";
import { asHash, stringsIn } from "../packing.ts";
import {
  bytesIn,
  EVIDENCE_TABLES,
  entryInserter,
  insertContents,
  LATER_SIGNATURES,
  moveTag,
  type Reader,
} from "./tables.ts";

// Format 1 kept everything as text. It is read where it cannot be upgraded, and to upgrade it.

interface EntryRow extends Omit<StoredEntry, "signatures" | "arrival"> {
  signatures: string;
  later: string;
  arrival: string | null;
}

const selectEntries = (later: string) => `
  SELECT position, id, key, body, signatures, arrival, recorded_at AS recordedAt, ${later} AS later
  FROM entries`;

function entryIn({ signatures, later, arrival, ...entry }: EntryRow): StoredEntry {
  return {
    ...entry,
    signatures: [...stringsIn(signatures), ...stringsIn(later)],
    ...(arrival !== null && { arrival }),
  };
}

const entries = (db: Database, where: string, ...values: SqlValue[]) =>
  db.all<EntryRow>(`${selectEntries(LATER_SIGNATURES)} WHERE ${where}`, ...values).map(entryIn);

const prefixOf = (hash: string) => Number.parseInt(hash.slice(0, 11), 16);

export const format1Reader: Reader = {
  page: (db, after, limit) => entries(db, "position > ? ORDER BY position LIMIT ?", after, limit),
  byId: (db, id) => entries(db, "id_prefix = ? AND id = ?", prefixOf(id), id)[0],
  byKey: (db, key) =>
    entries(db, "key_prefix = ? AND key = ? ORDER BY position", prefixOf(key), key)[0],
  content(db, hash) {
    const sql = "SELECT bytes FROM contents WHERE prefix = ? AND hash = ?";
    const row = db.get<{ bytes: unknown }>(sql, prefixOf(hash), hash);
    return row && bytesIn(row.bytes);
  },
};

/** The old tables go first, so that the new ones take their pages and the file does not grow. */
export function upgradeFormat1(db: Database, old: Database, report: Report): void {
  db.exec(`DROP TABLE entries; DROP TABLE contents; DROP TABLE tags; ${EVIDENCE_TABLES}`);
  function copy<Row>(table: string, select: string, unit: string, store: (row: Row) => void) {
    const total = old.get<{ total: number }>(`SELECT count(*) AS total FROM ${table}`)?.total;
    const copied = progress(report, "Upgrading the ledger", unit);
    let done = 0;
    for (const row of old.iterate<Row>(select)) {
      store(row);
      copied(++done, total);
    }
  }

  const insert = entryInserter(db);
  copy<EntryRow>("entries", selectEntries("'[]'"), "events", (row) => {
    const entry = { ...entryIn(row), id: asHash(row.id), key: asHash(row.key) };
    insert(entry, Date.parse(row.recordedAt) || 0, row.position);
  });
  copy<{ hash: string; bytes: unknown }>(
    "contents",
    "SELECT hash, bytes FROM contents",
    "pieces of content",
    ({ hash, bytes }) => insertContents(db, [{ hash: asHash(hash), bytes: bytesIn(bytes) }]),
  );
  copy<{ tag: string; position: number }>("tags", "SELECT * FROM tags", "subjects", (row) =>
    moveTag(db, row.tag, row.position),
  );
}
