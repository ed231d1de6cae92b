import { newerFormat } from "../../../base/formats.ts";
import { type History, historyOf } from "../../../base/history.ts";
import { Database } from "../../../base/sqlite/database.ts";
import { migrate } from "./migrate.ts";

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
