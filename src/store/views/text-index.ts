import { indexed, markToken } from "./full-text.ts";
import type { Database } from "./view.ts";

export interface IndexEntry {
  /** That of the event which it stands for. */
  position: number;
  text: string;
  /** Exact terms that a query can combine with words, through `markToken`. */
  marks?: readonly string[];
  /** Exact terms that are looked up alone, such as the files that it concerns. */
  keys?: readonly string[];
}

/**
 * The full-text index of any view: entries by position, found by their words or their keys. Each
 * view has tables of its own, so that a write never waits for the whole ledger to be indexed.
 */
export function textIndex(name: string) {
  const [text, keyed] = [`${name}_text`, `${name}_keys`];
  const matching = `SELECT rowid AS position FROM ${text} WHERE ${text} MATCH ?`;
  const withKey = `SELECT position FROM ${keyed} WHERE key = ?`;
  return {
    // It holds no copy of the text, but does keep the counts that FTS5's bm25() needs.
    tables: {
      [text]: `CREATE VIRTUAL TABLE ${text} USING fts5(
        words, extras, content = '', contentless_delete = 1,
        tokenize = 'porter unicode61 remove_diacritics 2'
      )`,
      [keyed]: `
        CREATE TABLE ${keyed} (key TEXT, position INTEGER, PRIMARY KEY (key, position)) WITHOUT ROWID;
        CREATE INDEX ${keyed}_by_position ON ${keyed} (position)`,
    },
    /** SELECTs of `position`, with one parameter each: an FTS5 query, a key, a JSON list of keys. */
    matching,
    withKey,
    withAnyKey: `SELECT position FROM ${keyed} WHERE key IN (SELECT value FROM json_each(?))`,
    add(db: Database, { position, marks = [], keys, ...entry }: IndexEntry): void {
      const [words, extras] = indexed(entry.text);
      const sql = `INSERT INTO ${text} (rowid, words, extras) VALUES (?, ?, ?)`;
      db.run(sql, position, words, [extras, ...marks.map(markToken)].join(" "));
      for (const key of new Set(keys)) db.run(`INSERT INTO ${keyed} VALUES (?, ?)`, key, position);
    },
    remove(db: Database, position: number): void {
      db.run(`DELETE FROM ${text} WHERE rowid = ?`, BigInt(position));
      db.run(`DELETE FROM ${keyed} WHERE position = ?`, position);
    },
  };
}
