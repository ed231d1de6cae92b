import { existsSync } from "node:fs";
import { join } from "node:path";
import { CountersignError, messageOf } from "../../../base/errors.ts";
import type { Report } from "../../../base/progress.ts";
import { Database, isWritable, type SqlValue } from "../../../base/sqlite/database.ts";
import { damaged } from "../../../base/sqlite/faults.ts";
import type { Log } from "../../log/port.ts";
import { appendBatch } from "./append.ts";
import { acquireLease, heldLeases, releaseLease } from "./leases.ts";
import { pollUntil } from "./poll.ts";
import { openTables, readerOf, requireKnownFormat } from "./schema.ts";
import { sharedWrites } from "./shared-commit.ts";
import { sharedReads } from "./shared-read.ts";
import { deleteContent, insertContents, type Reader, reader } from "./tables.ts";

/** How a read fails where a name in the schema, or the length of a value, is damaged. */
const SIGNS_OF_DAMAGE = /^(no such (table|column)|string or blob too big)/;

export function ledgerFile(folder: string): string {
  return join(folder, "ledger.sqlite");
}

/** The default engine: `ledger.sqlite` in the given folder, synced in full on every commit. */
export async function openSqliteLog(folder: string, report: Report = () => {}): Promise<Log> {
  const file = ledgerFile(folder);
  if (![folder, file].every(isWritable) && existsSync(file)) return inspectSqliteLog(folder);
  return logOver(await openTables(file, report), () => reader);
}

/** For looking only: it creates nothing, migrates nothing, and cannot write. */
export function inspectSqliteLog(folder: string): Log {
  return logOver(Database.openToRead(ledgerFile(folder)), readerOf);
}

function logOver(db: Database, reads: (db: Database) => Reader): Log {
  const { write, idle } = sharedWrites(db);
  const query = <T>(work: () => T) =>
    db.retryWhileBusy(work).catch((error: unknown) => {
      // A newer format is read for as long as its tables still fit these queries.
      if (error instanceof CountersignError) throw error;
      requireKnownFormat(db);
      throw SIGNS_OF_DAMAGE.test(messageOf(error)) ? damaged(db.file, error) : error;
    });
  const lookUp = sharedReads(db, query);
  const row = <Row>(sql: string, ...values: SqlValue[]) => query(() => db.get<Row>(sql, ...values));
  const head = async () =>
    (await row<{ head: number | null }>("SELECT max(position) AS head FROM entries"))?.head ?? 0;

  return {
    append: (batch) => write(() => appendBatch(db, batch)),
    async read(after, limit) {
      const page = await query(() => reads(db).page(db, after, limit));
      if (page.every(({ position }, at) => position > (page[at - 1]?.position ?? after)))
        return page;
      throw damaged(db.file, "its entries are out of order");
    },
    head,
    changed: (position, signal) =>
      pollUntil(db.file, async () => signal.aborted || (await head()) > position),
    findById: (id) => lookUp(() => reads(db).byId(db, id)),
    findByKey: (key) => lookUp(() => reads(db).byKey(db, key)),

    putContent: (contents) => write(() => insertContents(db, contents)),
    getContent: (hash) => lookUp(() => reads(db).content(db, hash)),
    async dropContent(hashes) {
      await write(() => {
        for (const hash of hashes) deleteContent(db, hash);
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
