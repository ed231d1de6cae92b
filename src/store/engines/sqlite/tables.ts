import { sha256 } from "../../../base/hash.ts";
import { ID_PATTERN } from "../../../base/ids.ts";
import { memoizeUpTo } from "../../../base/memoize.ts";
import type { Database, SqlValue } from "../../../base/sqlite/database.ts";
import type { Content, StoredEntry } from "../../log/port.ts";
import { type Packed, pack, packContent, stringsIn, unpack, unpackContent } from "../packing.ts";

// The tables that hold evidence, and how their rows are written and read.

const REFUSE = "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END";

export const noChanges = (table: string) => `
  CREATE TRIGGER ${table}_no_update BEFORE UPDATE ON ${table} ${REFUSE};
  CREATE TRIGGER ${table}_no_delete BEFORE DELETE ON ${table} ${REFUSE};`;

// REPLACE would pass by a DELETE trigger.
const appendOnly = (table: string) => `${noChanges(table)}
  CREATE TRIGGER ${table}_no_replace BEFORE INSERT ON ${table}
    WHEN NEW.rowid BETWEEN 0 AND (SELECT max(rowid) FROM ${table}) ${REFUSE};`;

// Hashes are indexed by a short prefix, which keeps the randomly written index pages few.
const prefix = (hash: string) => `substr(${hash}, 1, 4)`;

/** Finds the hash in the first parameter. Without the +, SQLite would not use the index. */
const hashIn = (column: string) =>
  `${prefix(column)} = ${prefix("unhex(?1)")} AND +${column} = unhex(?1)`;

export const EVIDENCE_TABLES = `
  CREATE TABLE entries (
    position INTEGER PRIMARY KEY,
    id BLOB NOT NULL,
    key BLOB NOT NULL,
    template INTEGER NOT NULL,
    digits BLOB NOT NULL,
    recorded_ms INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX entries_by_id ON entries (${prefix("id")});
  CREATE INDEX entries_by_key ON entries (${prefix("key")});
  ${appendOnly("entries")}

  CREATE TABLE templates (
    number INTEGER PRIMARY KEY,
    digest INTEGER NOT NULL,
    text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX templates_by_digest ON templates (digest);
  ${appendOnly("templates")}

  CREATE TABLE contents (hash BLOB NOT NULL, shortened INTEGER NOT NULL, data BLOB NOT NULL) STRICT;
  CREATE INDEX contents_by_hash ON contents (${prefix("hash")});

  CREATE TABLE tags (tag ANY PRIMARY KEY, position INTEGER NOT NULL) STRICT, WITHOUT ROWID;
`;

/** What a log reads. Tables of an earlier format have their own. */
export interface Reader {
  page(db: Database, after: number, limit: number): StoredEntry[];
  byId(db: Database, id: string): StoredEntry | undefined;
  byKey(db: Database, key: string): StoredEntry | undefined;
  content(db: Database, hash: string): Uint8Array | undefined;
}

const [HAS_ID, HAS_KEY, HAS_HASH] = [hashIn("id"), hashIn("key"), hashIn("hash")];

// Unnamed, a column takes the letter case that the file's schema has, which may be damaged.
const selectEntries = (where: string) => `
  SELECT position AS position, lower(hex(id)) AS id, lower(hex(key)) AS key,
    ifnull((SELECT text || '' FROM templates WHERE number = template), '') AS template,
    lower(hex(digits)) AS digits,
    strftime('%FT%R:%fZ', recorded_ms / 1000.0, 'unixepoch') AS recordedAt,
    ${LATER_SIGNATURES} AS later
  FROM entries WHERE ${where}`;

export const LATER_SIGNATURES = `(SELECT json_group_array(signature) FROM later_signatures AS later
  WHERE later.position = entries.position)`;

const PAGE = selectEntries("position > ? ORDER BY position LIMIT ?");
const BY_ID = selectEntries(HAS_ID);
const BY_KEY = selectEntries(`${HAS_KEY} ORDER BY position LIMIT 1`);
const CONTENT = `SELECT data AS data, shortened AS shortened FROM contents WHERE ${HAS_HASH}`;

export const reader: Reader = {
  page: (db, after, limit) => db.all<EntryRow>(PAGE, after, limit).map(entryIn),
  byId: (db, id) => firstEntry(db, BY_ID, id),
  byKey: (db, key) => firstEntry(db, BY_KEY, key),
  content(db, hash) {
    const row = db.get<{ data: unknown; shortened: number }>(CONTENT, hash);
    return row && unpackContent({ data: bytesIn(row.data), shortened: row.shortened === 1 });
  },
};

interface EntryRow extends Packed, Pick<StoredEntry, "position" | "id" | "key" | "recordedAt"> {
  later: string;
}

/** One text is packed for each entry: a line of JSON for its signatures, one for its arrival, and its body. */
function textOf({ signatures, arrival, body }: NewEntry): string {
  return `${JSON.stringify([...new Set(signatures)])}\n${JSON.stringify(arrival) ?? ""}\n${body}`;
}

function firstEntry(db: Database, sql: string, hash: string): StoredEntry | undefined {
  const row = db.get<EntryRow>(sql, hash);
  return row && entryIn(row);
}

function entryIn(row: EntryRow): StoredEntry {
  const { position, id, key, recordedAt, later } = row;
  const text = unpack(row);
  const first = text.indexOf("\n");
  const second = text.indexOf("\n", first + 1);
  const signatures = [...stringsIn(text.slice(0, first)), ...stringsIn(later)];
  const entry = { position, id, key, body: text.slice(second + 1), recordedAt, signatures };
  if (second <= first + 1) return entry;
  return { ...entry, arrival: stringsIn(`[${text.slice(first + 1, second)}]`).join() };
}

/** The driver reads empty bytes as NULL, and damage can change a value's type. */
export function bytesIn(value: unknown): Uint8Array {
  return value instanceof Uint8Array ? value : new Uint8Array();
}

const SAME_KEY = `SELECT lower(hex(id)) AS id, position FROM entries WHERE ${HAS_KEY}`;

export function entriesUnder(db: Database, key: string) {
  return db.all<{ id: string; position: number }>(SAME_KEY, key);
}

type NewEntry = Omit<StoredEntry, "position" | "recordedAt">;

/** Inserts entries and gives their positions. Use it for one transaction, whose templates it remembers. */
export function entryInserter(db: Database) {
  const numberOf = memoizeUpTo(1_000, (template: string) => storeTemplate(db, template));
  return (entry: NewEntry, recordedMs: number, position: number | null = null): number => {
    const { template, digits } = pack(textOf(entry));
    const sql = "INSERT INTO entries VALUES (?, unhex(?), unhex(?), ?, unhex(?), ?)";
    return db.run(sql, position, entry.id, entry.key, numberOf(template), digits, recordedMs).rowId;
  };
}

const digestOf = memoizeUpTo(200, (text: string) => Number.parseInt(sha256(text).slice(0, 11), 16));

/** The text is compared too, so that no new entry is built on a damaged template. */
function storeTemplate(db: Database, text: string): number {
  const digest = digestOf(text);
  const sql = "SELECT number FROM templates WHERE digest = ? AND text = ?";
  return (
    db.get<{ number: number }>(sql, digest, text)?.number ??
    db.run("INSERT INTO templates VALUES (NULL, ?, ?)", digest, text).rowId
  );
}

// The driver binds empty bytes as NULL.
const INSERT_CONTENT = "INSERT INTO contents VALUES (unhex(?), ?, coalesce(?, x''))";
const HAS_CONTENT = `SELECT 1 FROM contents WHERE ${HAS_HASH}`;

export function insertContents(db: Database, contents: readonly Content[]): void {
  for (const { hash, bytes } of contents) {
    if (db.get(HAS_CONTENT, hash)) continue;
    const { data, shortened } = packContent(bytes);
    db.run(INSERT_CONTENT, hash, Number(shortened), data);
  }
}

export function deleteContent(db: Database, hash: string): void {
  db.run(`DELETE FROM contents WHERE ${HAS_HASH}`, hash);
}

/** Most tags are hashes. */
const storedTag = (tag: string): SqlValue => (ID_PATTERN.test(tag) ? Buffer.from(tag, "hex") : tag);

export function moveTag(db: Database, tag: string, position: number): void {
  db.run("REPLACE INTO tags VALUES (?, ?)", storedTag(tag), position);
}

export function hasTagMoved(db: Database, tag: string, after: number): boolean {
  const sql = "SELECT 1 FROM tags WHERE tag = ? AND position > ?";
  return db.get(sql, storedTag(tag), after) !== undefined;
}
