import { closeSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { CountersignError, messageOf } from "../../../base/errors.ts";
import { type History, historyOf, newerFormat, stepsFrom } from "../../../base/formats.ts";
import { createPrivately, Database } from "../../../base/sqlite/database.ts";
import { explainStorage } from "../../../base/sqlite/faults.ts";

// A commit rewrites a page in each of six b-trees, so small pages lessen what it must sync.
// The cache holds all that a large batch touches, or its pages would be written and read twice.
// The WAL is reused from 8 MB on, and cut back to twice that after a large capture.
const PRAGMAS = `
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA page_size = 2048;
  PRAGMA cache_size = -32000;
  PRAGMA wal_autocheckpoint = 4000;
  PRAGMA journal_size_limit = 16777216
`;

const refuse = "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END";

// Hashes are indexed by a short prefix, which keeps the randomly written index pages few.
// The INSERT triggers stop REPLACE, which would otherwise pass by the DELETE triggers.
const TABLES = `
  CREATE TABLE entries (
    position INTEGER PRIMARY KEY,
    id_prefix INTEGER NOT NULL,
    key_prefix INTEGER NOT NULL,
    id TEXT NOT NULL,
    key TEXT NOT NULL,
    body TEXT NOT NULL,
    signatures TEXT NOT NULL,
    arrival TEXT,
    recorded_at TEXT NOT NULL
  ) STRICT;
  CREATE INDEX entries_by_id ON entries (id_prefix);
  CREATE INDEX entries_by_key ON entries (key_prefix);
  CREATE TRIGGER entries_no_update BEFORE UPDATE ON entries ${refuse};
  CREATE TRIGGER entries_no_delete BEFORE DELETE ON entries ${refuse};
  CREATE TRIGGER entries_no_replace BEFORE INSERT ON entries
    WHEN NEW.position BETWEEN 0 AND (SELECT max(position) FROM entries) ${refuse};

  CREATE TABLE later_signatures (
    position INTEGER NOT NULL,
    signature TEXT NOT NULL,
    PRIMARY KEY (position, signature)
  ) STRICT, WITHOUT ROWID;
  CREATE TRIGGER signatures_no_update BEFORE UPDATE ON later_signatures ${refuse};
  CREATE TRIGGER signatures_no_delete BEFORE DELETE ON later_signatures ${refuse};

  CREATE TABLE contents (prefix INTEGER NOT NULL, hash TEXT NOT NULL, bytes BLOB NOT NULL) STRICT;
  CREATE INDEX contents_by_hash ON contents (prefix);

  CREATE TABLE tags (tag TEXT PRIMARY KEY, position INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE cursors (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    holder TEXT,
    fence INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
`;

/** Each step is the SQL that turns one version's tables into the next one's. */
const tablesHistory = historyOf<string>("sqlite", []);

export function prefixOf(hash: string): number {
  return Number.parseInt(hash.slice(0, 11), 16);
}

/** Opens the file, with its tables. When several processes create it at once, the lock picks one. */
export async function openTables(
  file: string,
  history: History<string> = tablesHistory,
): Promise<Database> {
  const { current } = history;
  const db = await Database.open(file, PRAGMAS, current);
  try {
    if (await db.retryWhileBusy(() => db.version() === 0)) {
      await db.transaction(() => {
        if (db.version() === 0) db.exec(`${TABLES} PRAGMA user_version = ${current}`);
      });
    }
    await migrate(db, history);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

export function requireKnownFormat(db: Database): void {
  const version = db.version();
  if (version > tablesHistory.current) throw newerFormat("sqlite", version, db.file);
}

/**
 * Brings older tables up to date, after copying them to a `.bak`. All of it is one transaction:
 * of several processes only the first has work to do, and one that is killed has changed nothing.
 */
async function migrate(db: Database, history: History<string>): Promise<void> {
  const isOlder = () => db.version() < history.current;
  if (!(await db.retryWhileBusy(isOlder))) return;
  await db.transaction(() => {
    if (!isOlder()) return;
    const found = db.version();
    const steps = stepsFrom(history, found, db.file);
    keepCopy(db.file, `${db.file}.v${found}.bak`);
    for (const [index, sql] of steps.entries()) applyStep(db, sql, found + index + 1);
  });
}

/** Through a second connection, since the one that holds the write lock cannot copy. */
function keepCopy(file: string, copy: string): void {
  const unfinished = `${copy}.tmp`;
  const reader = Database.openToRead(file);
  try {
    for (const suffix of ["", "-journal"]) rmSync(unfinished + suffix, { force: true });
    createPrivately(unfinished);
    reader.run("VACUUM INTO ?", unfinished);
    const handle = openSync(unfinished, "r+");
    fsyncSync(handle);
    closeSync(handle);
    renameSync(unfinished, copy);
  } finally {
    reader.close();
    rmSync(unfinished, { force: true });
  }
}

function applyStep(db: Database, sql: string, version: number): void {
  try {
    db.exec(`${sql}; PRAGMA user_version = ${version}`);
  } catch (cause) {
    const explained = explainStorage(cause, db.file);
    if (explained instanceof CountersignError) throw explained;
    throw new CountersignError(
      "MIGRATION_FAILED",
      `${db.file} could not be upgraded to format ${version}: ${messageOf(cause)}`,
      "Nothing was changed, so the earlier Countersign still works with it. Please report this.",
      { cause },
    );
  }
}
