import { closeSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { CountersignError, messageOf } from "../../../base/errors.ts";
import { type History, stepsFrom } from "../../../base/history.ts";
import { createPrivately, Database } from "../../../base/sqlite/database.ts";
import { explainStorage } from "../../../base/sqlite/faults.ts";

/**
 * Brings older tables up to date, after copying them to a `.bak`. All of it is one transaction:
 * of several processes only the first has work to do, and one that is killed has changed nothing.
 */
export async function migrate(db: Database, history: History<string>): Promise<void> {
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
