import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { limits } from "../../../base/limits.ts";
import { Database } from "../../../base/sqlite/database.ts";
import { explainStorage } from "../../../base/sqlite/faults.ts";
import type { Lease } from "../../log/port.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const FOREVER_MS = 50 * 365 * DAY_MS;

/** Looks into a file through a connection that cannot change it. */
export async function inspecting<T>(file: string, look: (db: Database) => T): Promise<T> {
  const db = Database.openToRead(file);
  return db.retryWhileBusy(() => look(db)).finally(() => db.close());
}

/** Whether every page and index is as SQLite left it. It reads the whole file. */
export function passesIntegrityCheck(db: Database): boolean {
  return db.get<{ integrity_check: string }>("PRAGMA integrity_check(1)")?.integrity_check === "ok";
}

/** The same check in a process of its own, so that this one can go on working and answering. */
export async function passesIntegrityCheckAside(file: string, signal: AbortSignal) {
  const script = fileURLToPath(new URL("integrity-check.mjs", import.meta.url));
  const args = [script, await inspecting(file, ({ url }) => url.href), String(limits.lockWaitMs)];
  const options = { signal, windowsHide: true };
  const { stdout } = await promisify(execFile)(process.execPath, args, options);
  const { integrity_check: verdict, error } = JSON.parse(stdout);
  if (error) throw explainStorage(Object.assign(new Error(), error), file);
  return verdict === "ok";
}

/**
 * Leases whose holder has been gone for a day, and those that a clock set ahead granted for longer
 * than any worker asks. A permanent one marks a crashed run, and stays.
 */
export function staleLeases(db: Database): Lease[] {
  const sql = `SELECT name, holder, fence FROM leases
    WHERE holder NOTNULL AND abs(expires_at - ?) BETWEEN ? AND ?`;
  return db.all<Lease>(sql, Date.now(), DAY_MS, FOREVER_MS);
}
