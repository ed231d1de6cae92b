import { crc32 } from "node:zlib";
import { markToken } from "./full-text.ts";
import { appliesTo } from "./patterns.ts";
import type { Snapshot } from "./snapshot.ts";
import {
  type Findable,
  fileTypesOf,
  type Query,
  queryOf,
  type Topic,
  termsOfEntry,
} from "./terms.ts";
import type { Database } from "./view.ts";

/**
 * Entries in groups, ranked by the terms that they share with a topic. FTS5 finds the candidates,
 * and their stored weights order them. Every read stops at a limit, so its cost stays flat.
 */

export interface IndexEntry extends Findable {
  group: string;
  /** That of an event which no other entry of the group stands for, or else with another `part`. */
  position: number;
  part?: number;
  /** Orders a group where no topic does. Among equals, the newest is first. */
  usefulness?: number;
  /** JSON for its readers. */
  data?: unknown;
}

export interface Match<Data = unknown> {
  group: string;
  subject: string;
  /** Tells the entries of one subject apart. */
  id: number;
  /** Against the best match, which has 1. */
  score: number;
  /** Whether it bears on the topic, and is not merely near it. */
  isRelevant: boolean;
  data: () => Data;
}

export const MOST_PARTS = 256;
/** Each group has a range of row ids, which FTS5 can read without touching the others. */
const IDS_PER_GROUP = 2 ** 44;
/** A term counts as a candidate's only in its newest entries. One in more says little. */
const ENTRIES_PER_TERM = 128;
const LEAST_CANDIDATES = 50;
const MOST_WORDS_ASKED_TOGETHER = 12;
/** What is left of the score of an entry that was raised on other types of file only. */
const OTHER_FILE_TYPE = 0.4;
/** What the nearest entry in meaning gains, where the best by its terms has 1. */
const MEANING = 0.6;

export const indexTables = {
  memory_entries: `
    CREATE TABLE memory_entries (
      id INTEGER PRIMARY KEY, group_name TEXT, subject TEXT, usefulness REAL,
      file_types TEXT, patterns TEXT, weights BLOB, data TEXT, terms TEXT
    );
    CREATE INDEX memory_entries_by_subject ON memory_entries (subject);
    CREATE INDEX memory_entries_by_usefulness ON memory_entries (group_name, usefulness)`,
  memory_terms: `CREATE VIRTUAL TABLE memory_terms USING fts5(
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '_~'"
  )`,
  memory_groups:
    "CREATE TABLE memory_groups (name TEXT PRIMARY KEY, first_id INTEGER, size INTEGER)",
};

interface Group {
  name: string;
  first_id: number;
  size: number;
}

/** A term of the query, and what an entry gains by it. */
interface Asked {
  hash: number;
  value: number;
  isDecisive: boolean;
}

interface Row {
  id: number;
  group_name: string;
  subject: string;
  file_types: string;
  patterns: string | null;
  /** Each term's hash, then each term's weight, in 32 bits. Scoring then makes no strings. */
  weights: Uint8Array | null;
  data: string;
}

/** Works out the terms at once, and returns the change to make under the write lock. */
export function addition(subject: string, entry: IndexEntry) {
  const { group, position, part = 0, usefulness = 0, data = null } = entry;
  const weighted = termsOfEntry(entry);
  const terms = [...weighted.keys()].join(" ");
  const weights = Buffer.concat(
    [Int32Array.from(weighted.keys(), hashOf), Float32Array.from(weighted.values())].map(
      ({ buffer }) => new Uint8Array(buffer),
    ),
  );
  const fileTypes = fileTypesOf(entry.paths).join(" ");
  const patterns = entry.patterns?.length ? JSON.stringify(entry.patterns) : null;
  return (db: Database) => {
    const counted = db.get<Group>(
      `INSERT INTO memory_groups VALUES (?, (SELECT count(*) FROM memory_groups) * ${IDS_PER_GROUP}, 1)
       ON CONFLICT DO UPDATE SET size = size + 1 RETURNING first_id`,
      group,
    );
    const id = BigInt((counted?.first_id ?? 0) + position * MOST_PARTS + part);
    const row = [
      id,
      group,
      subject,
      usefulness,
      fileTypes,
      patterns,
      weights,
      JSON.stringify(data),
      terms,
    ];
    db.run("INSERT INTO memory_entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", ...row);
    db.run("INSERT INTO memory_terms (rowid, terms) VALUES (?, ?)", id, terms);
  };
}

export function removeEntries(db: Database, subject: string, groups: readonly string[]): void {
  for (const { id, group_name, terms } of entriesOf(db, subject)) {
    if (!groups.includes(group_name)) continue;
    const sql = "INSERT INTO memory_terms (memory_terms, rowid, terms) VALUES ('delete', ?, ?)";
    db.run(sql, BigInt(id), terms);
    db.run("DELETE FROM memory_entries WHERE id = ?", id);
    db.run("UPDATE memory_groups SET size = size - 1 WHERE name = ?", group_name);
  }
}

export function sizeOf(db: Database, group: string): number {
  return groupNamed(db, group)?.size ?? 0;
}

export function mostUseful<Data>(db: Database, group: string, limit: number): Match<Data>[] {
  const sql = `SELECT id, group_name, subject, data FROM memory_entries
    WHERE group_name = ? ORDER BY usefulness DESC, id DESC LIMIT ?`;
  return db.all<Row>(sql, group, limit).map((row) => matchOf(row));
}

/** The newest entries that have a key from each of the lists. */
export function withKeys<Data>(
  db: Database,
  name: string,
  lists: readonly (readonly string[])[],
  limit: number,
): Match<Data>[] {
  const group = groupNamed(db, name);
  if (!group || lists.length === 0 || lists.some((keys) => keys.length === 0)) return [];
  const query = lists.map((keys) => `(${keys.map(markToken).join(" OR ")})`).join(" AND ");
  return rowsOf(db, newestWith(db, group, [query], limit).flat()).map((row) => matchOf(row));
}

/** The best of each group, up to its limit, all in one order. A rare term counts for more. */
export function rank<Data>(
  db: Snapshot,
  limits: Record<string, number>,
  { similar = new Map(), ...topic }: Topic,
): Match<Data>[] {
  const groups = Object.entries(limits).flatMap(([name, limit]) => {
    const group = groupNamed(db, name);
    return group ? { ...group, limit: Math.max(LEAST_CANDIDATES, limit) } : [];
  });
  if (groups.length === 0) return [];
  // A new fact is ranked for those that resemble it, and again for those that bear on it.
  const key = [groups, topic.text.trim(), topic.code?.trim() ?? "", topic.paths, [...similar]];
  const matches = db.once(JSON.stringify(key), () =>
    candidatesInOrder<Data>(db, groups, queryOf(topic), similar),
  );
  const room = { ...limits };
  return matches.filter(({ group }) => (room[group] = (room[group] ?? 0) - 1) >= 0);
}

function candidatesInOrder<Data>(
  db: Database,
  groups: (Group & { limit: number })[],
  query: Query,
  similar: ReadonlyMap<string, number>,
): Match<Data>[] {
  const terms = [...query.weights.keys()];
  const found = groups.map((group) => {
    const most = Math.max(ENTRIES_PER_TERM, group.limit);
    const holders = newestWith(db, group, terms.map(quoted), most);
    return { group, most, holders, counts: holders.map(countAmong(db, group, most)) };
  });
  const size = groups.reduce((sum, group) => sum + group.size, 0);
  const asked = [...query.weights].map(([term, weight], index): Asked => {
    const count = found.reduce((sum, { counts }) => sum + (counts[index] ?? 0), 0);
    const value = weight * Math.log((size + 1) / (count + 0.5));
    return { hash: hashOf(term), value, isDecisive: query.decisive.has(term) };
  });

  const candidates = found.flatMap(({ group, most, holders }) => {
    const { limit } = group;
    // An old entry that has every word may be among the newest holders of none.
    const isCut = holders.some((ids) => ids.length === most);
    const { words } = query;
    const isPossible = words.every((word) => holders[terms.indexOf(word)]?.length);
    const together =
      isCut && isPossible && words.length > 1 && words.length <= MOST_WORDS_ASKED_TOGETHER;
    const whole = together ? newestWith(db, group, [words.map(quoted).join(" AND ")], limit) : [];
    return [...mostValued(holders, asked, limit), ...whole.flat()];
  });
  const near = [...similar.keys()].flatMap((subject) => entriesOf(db, subject));
  const rows = rowsOf(db, [...candidates, ...near.map(({ id }) => id)]);

  const byHash = new Map(asked.map((term) => [term.hash, term]));
  const matches = rows.map((row) => matchOf<Data>(row, scoreOf(row, query, byHash)));
  scaleToBest(matches);
  const nearest = Math.max(...similar.values());
  for (const match of matches.filter(({ subject }) => similar.has(subject))) {
    match.score += (MEANING * (similar.get(match.subject) ?? 0)) / nearest;
    match.isRelevant = true;
  }
  scaleToBest(matches);
  return matches.sort((a, b) => Number(b.isRelevant) - Number(a.isRelevant) || b.score - a.score);
}

function scoreOf(row: Row, query: Query, asked: Map<number, Asked>) {
  const { buffer, byteOffset, length } = row.weights ?? new Uint8Array();
  const hashes = new Int32Array(buffer, byteOffset, length / 8);
  const weights = new Float32Array(buffer, byteOffset + length / 2, length / 8);
  let [score, isRelevant] = [0, false];
  hashes.forEach((hash, index) => {
    const term = asked.get(hash);
    if (!term) return;
    score += term.value * (weights[index] ?? 0);
    isRelevant ||= term.isDecisive;
  });
  if (row.patterns && query.paths.length > 0) {
    const applies = appliesTo(JSON.parse(row.patterns), query.paths);
    return { score: applies ? score : 0, isRelevant: applies };
  }
  const isOtherType =
    row.file_types !== "" &&
    query.fileTypes.length > 0 &&
    !row.file_types.split(" ").some((type) => query.fileTypes.includes(type));
  return { score: isOtherType ? score * OTHER_FILE_TYPE : score, isRelevant };
}

function scaleToBest(matches: Match[]): void {
  const best = matches.reduce((most, { score }) => Math.max(most, score), 0);
  for (const match of matches) match.score /= best || 1;
}

function mostValued(holders: number[][], asked: Asked[], limit: number): number[] {
  const sums = new Map<number, number>();
  for (const [index, ids] of holders.entries())
    for (const id of ids) sums.set(id, (sums.get(id) ?? 0) + (asked[index]?.value ?? 0));
  const best = [...sums].sort((a, b) => b[1] - a[1] || b[0] - a[0]);
  return best.slice(0, limit).map(([id]) => id);
}

/** Where a list was cut short, the older entries are taken to hold the term as often. */
function countAmong(db: Database, { first_id, size }: Group, most: number) {
  const edge = (extreme: "min" | "max") =>
    db.get<{ id: number }>(
      `SELECT ${extreme}(id) AS id FROM memory_entries WHERE id >= ?1 AND id < ?1 + ${IDS_PER_GROUP}`,
      first_id,
    )?.id ?? 0;
  const [oldest, newest] = size > most ? [edge("min"), edge("max")] : [];
  return (ids: number[]) =>
    ids.length < most || oldest === undefined || newest === undefined
      ? ids.length
      : Math.min(size, (most * (newest - oldest)) / (newest - (ids.at(-1) ?? oldest)));
}

/** For each FTS5 query, the ids of its newest matches in the group. */
function newestWith(db: Database, group: Group, queries: string[], limit: number): number[][] {
  const sql = `SELECT (SELECT json_group_array(rowid) FROM (
      SELECT rowid FROM memory_terms WHERE memory_terms MATCH query.value AND rowid BETWEEN ? AND ?
      ORDER BY rowid DESC LIMIT ?
    )) AS ids FROM json_each(?) AS query`;
  const range = [group.first_id, group.first_id + IDS_PER_GROUP - 1].map(BigInt);
  const rows = db.all<{ ids: string }>(sql, ...range, limit, JSON.stringify(queries));
  return rows.map(({ ids }) => JSON.parse(ids));
}

const hashOf = (term: string) => crc32(term) | 0;
const quoted = (term: string) => `"${term}"`;

function groupNamed(db: Database, name: string) {
  return db.get<Group>("SELECT * FROM memory_groups WHERE name = ? AND size > 0", name);
}

function entriesOf(db: Database, subject: string) {
  const sql = "SELECT id, group_name, terms FROM memory_entries WHERE subject = ?";
  return db.all<Pick<Row, "id" | "group_name"> & { terms: string }>(sql, subject);
}

function rowsOf(db: Database, ids: number[]): Row[] {
  const sql = `SELECT id, group_name, subject, file_types, patterns, weights, data
    FROM memory_entries WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id DESC`;
  return ids.length > 0 ? db.all<Row>(sql, JSON.stringify(ids)) : [];
}

function matchOf<Data>(row: Row, { score = 0, isRelevant = false } = {}): Match<Data> {
  const { id, group_name: group, subject, data } = row;
  return { id, group, subject, score, isRelevant, data: () => JSON.parse(data) };
}
