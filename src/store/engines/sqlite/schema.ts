import { closeSync, fsyncSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { CountersignError, fail, hasCode, messageOf, unless } from "../../../base/errors.ts";
import { formats, historyOf, newerFormat, stepsFrom } from "../../../base/formats.ts";
import type { Report } from "../../../base/progress.ts";
import { createPrivately, Database } from "../../../base/sqlite/database.ts";
import { format1Reader, upgradeFormat1 } from "./format-1.ts";
import { EVIDENCE_TABLES, noChanges, type Reader, reader } from "./tables.ts";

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

const TABLES = `
  ${EVIDENCE_TABLES}

  CREATE TABLE later_signatures (
    position INTEGER NOT NULL,
    signature TEXT NOT NULL,
    PRIMARY KEY (position, signature)
  ) STRICT, WITHOUT ROWID;
  ${noChanges("later_signatures")}

  CREATE TABLE cursors (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    holder TEXT,
    fence INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
`;

const { current } = formats.sqlite;

/** Turns one version's tables into the next one's. `old` sees the file as the upgrade found it. */
type Step = (db: Database, old: Database, report: Report) => void;
const history = historyOf<Step>("sqlite", [upgradeFormat1]);

export function isCopyBeforeUpgrade(file: string, ledger: string): boolean {
  return file.startsWith(ledger) && /^\.v\d+\.bak$/.test(file.slice(ledger.length));
}

/** Opens the file, with its tables. When several processes create it at once, the lock picks one. */
export async function openTables(file: string, report: Report): Promise<Database> {
  const db = await Database.open(file, PRAGMAS, current);
  try {
    let found = await db.retryWhileBusy(() => db.version());
    if (found === 0) {
      found = await db.transaction(() => {
        if (db.version() === 0) db.exec(`${TABLES} PRAGMA user_version = ${current}`);
        return db.version();
      });
    }
    if (found < current) await upgrade(db, found, report);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** For a file that is opened only to read, and so may not have been upgraded. */
export function readerOf(db: Database): Reader {
  return db.version() === 1 ? format1Reader : reader;
}

export function requireKnownFormat(db: Database): number {
  const version = db.version();
  if (version > current) throw newerFormat("sqlite", version, db.file);
  return version;
}

/**
 * Brings older tables up to date, after copying them to a `.bak`. All of it is one transaction:
 * of several processes only the first has work to do, and one that is killed has changed nothing.
 */
async function upgrade(db: Database, found: number, report: Report): Promise<void> {
  const steps = stepsFrom(history, found, db.file);
  const copy = `${db.file}.v${found}.bak`;
  const whileOlder = (work: () => void) =>
    db.transaction(() => {
      if (db.version() !== found) return false;
      work();
      return true;
    });
  try {
    if (!(await whileOlder(() => applySteps(db, steps, copy, report)))) return;
  } catch (cause) {
    if (hasCode(cause, "STORE_BUSY")) {
      const hint =
        "Another program may be upgrading it, which can take minutes. Try again after that.";
      fail("STORE_BUSY", messageOf(cause), hint);
    }
    // A disk that the attempt has filled gets its room back.
    await Promise.allSettled([whileOlder(() => rmSync(copy, { force: true })), db.checkpoint()]);
    throw whyNotUpgraded(cause, db.file);
  }
  report(
    `Upgraded the ledger to format ${current}. Its earlier form is kept in ${copy}: ` +
      "delete that once you are sure that you will not roll back.",
  );
  // Where it cannot shrink yet, new events take the free pages, and `compact` gives them back.
  await unless(["DISK_FULL", "STORE_IO", "STORE_BUSY"], shrink(db));
}

function applySteps(db: Database, steps: Step[], copy: string, report: Report): void {
  // The connection that holds the write lock can neither copy, nor see what it has replaced.
  const old = Database.openToRead(db.file);
  try {
    report("Copying the ledger before its upgrade", "progress");
    keepCopy(old, copy);
    for (const step of steps) step(db, old, report);
    db.exec(`PRAGMA user_version = ${current}`);
  } finally {
    old.close();
  }
}

function keepCopy(db: Database, copy: string): void {
  const unfinished = `${copy}.tmp`;
  try {
    for (const file of [copy, unfinished, `${unfinished}-journal`]) rmSync(file, { force: true });
    createPrivately(unfinished);
    db.run("VACUUM INTO ?", unfinished);
    const handle = openSync(unfinished, "r+");
    fsyncSync(handle);
    closeSync(handle);
    renameSync(unfinished, copy);
  } finally {
    for (const file of [unfinished, `${unfinished}-journal`]) rmSync(file, { force: true });
  }
}

async function shrink(db: Database): Promise<void> {
  await db.checkpoint();
  await db.retryWhileBusy(() => db.exec("VACUUM")).finally(() => db.checkpoint());
}

function whyNotUpgraded(cause: unknown, file: string): unknown {
  const unchanged = "Nothing was changed, so the earlier Countersign still works with it.";
  const failure = (code: Uppercase<string>, advice: string) =>
    new CountersignError(
      code,
      `${file} could not be upgraded to format ${current}: ${messageOf(cause)}`,
      `${unchanged} ${advice}`,
      { cause },
    );
  if (hasCode(cause, "DISK_FULL")) {
    const megabytes = Math.ceil((2 * statSync(file).size) / 2 ** 20);
    return failure("DISK_FULL", `Make sure that ${megabytes} MB are free, and retry.`);
  }
  return cause instanceof CountersignError
    ? cause
    : failure("MIGRATION_FAILED", "Please report this.");
}
