import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CountersignError, messageOf } from "../../../base/errors.ts";
import { Database, isWritable, type SqlValue } from "../../../base/sqlite/database.ts";
import { damaged } from "../../../base/sqlite/faults.ts";
import type { Log, StoredEntry } from "../../log/port.ts";
import { appendBatch, insertContents } from "./append.ts";
import { acquireLease, heldLeases, releaseLease } from "./leases.ts";
import { openTables, prefixOf, requireKnownFormat } from "./schema.ts";
import { sharedWrites } from "./shared-commit.ts";

// Reading the head takes microseconds, and works on file systems that send no notifications.
const POLL_MS = 75;

export function ledgerFile(folder: string): string {
  return join(folder, "ledger.sqlite");
}

/** The default engine: `ledger.sqlite` in the given folder, synced in full on every commit. */
export async function openSqliteLog(folder: string): Promise<Log> {
  if (!isWritable(folder) && existsSync(ledgerFile(folder))) return inspectSqliteLog(folder);
  return logOver(await openTables(ledgerFile(folder)));
}

/** For looking only: it creates nothing, migrates nothing, and cannot write. */
export function inspectSqliteLog(folder: string): Log {
  return logOver(Database.openToRead(ledgerFile(folder)));
}

function logOver(db: Database): Log {
  const { write, idle } = sharedWrites(db);
  const query = <T>(work: () => T) =>
    db.retryWhileBusy(work).catch((error: unknown) => {
      // A newer format is read for as long as its tables still fit these queries.
      if (error instanceof CountersignError) throw error;
      requireKnownFormat(db);
      throw /^no such (table|column)/.test(messageOf(error)) ? damaged(db.file, error) : error;
    });
  const row = <Row>(sql: string, ...values: SqlValue[]) => query(() => db.get<Row>(sql, ...values));
  const entries = (where: string, ...values: SqlValue[]) =>
    query(() => selectEntries(db, where, values));
  const head = async () =>
    (await row<{ head: number | null }>("SELECT max(position) AS head FROM entries"))?.head ?? 0;

  return {
    append: (batch) => write(() => appendBatch(db, batch)),
    async read(after, limit) {
      const page = await entries("position > ? ORDER BY position LIMIT ?", after, limit);
      if (page.every(({ position }, at) => position > (page[at - 1]?.position ?? after)))
        return page;
      throw damaged(db.file, "its entries are out of order");
    },
    head,
    async changed(position, signal) {
      while (!signal.aborted && (await head()) <= position) await sleep(POLL_MS);
    },
    findById: async (id) => (await entries("id_prefix = ? AND id = ?", prefixOf(id), id))[0],
    findByKey: async (key) =>
      (await entries("key_prefix = ? AND key = ? ORDER BY position", prefixOf(key), key))[0],

    putContent: (contents) => write(() => insertContents(db, contents)),
    async getContent(hash) {
      const sql = "SELECT bytes FROM contents WHERE prefix = ? AND hash = ?";
      const found = await row<{ bytes: Uint8Array | null }>(sql, prefixOf(hash), hash);
      return found && (found.bytes ?? new Uint8Array());
    },
    async dropContent(hashes) {
      await write(() => {
        for (const hash of hashes) {
          db.run("DELETE FROM contents WHERE prefix = ? AND hash = ?", prefixOf(hash), hash);
        }
      });
      await db.rewrite();
    },

    getCursor: async (name) =>
      (await row<{ value: string }>("SELECT value FROM cursors WHERE name = ?", name))?.value,
    acquireLease: (name, holder, ttlMs) => write(() => acquireLease(db, name, holder, ttlMs)),
    heldLeases: (prefix) => query(() => heldLeases(db, prefix)),
    releaseLease: (lease) => write(() => releaseLease(db, lease)),

    async close() {
      await idle();
      db.close();
    },
  };
}

interface EntryRow extends Omit<StoredEntry, "signatures" | "arrival"> {
  signatures: string;
  later: string;
  arrival: string | null;
}

function selectEntries(db: Database, where: string, values: SqlValue[]): StoredEntry[] {
  const rows = db.all<EntryRow>(
    // Unnamed, a column takes the letter case that the file's schema has, which may be damaged.
    `SELECT position AS position, id AS id, key AS key, body AS body, signatures AS signatures,
       arrival AS arrival, recorded_at AS recordedAt,
       (SELECT json_group_array(signature) FROM later_signatures AS later
        WHERE later.position = entries.position) AS later
     FROM entries WHERE ${where}`,
    ...values,
  );
  return rows.map(({ signatures, later, arrival, ...entry }) => ({
    ...entry,
    signatures: [...signaturesIn(signatures), ...signaturesIn(later)],
    ...(arrival !== null && { arrival }),
  }));
}

/** A damaged list stands as one signature that does not verify, so its event can still be read. */
function signaturesIn(json: string): string[] {
  try {
    return JSON.parse(json).map(String);
  } catch {
    return [String(json)];
  }
}
