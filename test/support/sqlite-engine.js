import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { vi } from "vitest";
import { Database } from "../../src/base/sqlite/database.ts";
import { stringsIn } from "../../src/store/engines/packing.ts";
import { entryInserter, reader } from "../../src/store/engines/sqlite/tables.ts";
import { scratchFolder } from "./folders.js";

const TAMPERING = {
  update: "UPDATE entries SET digits = x'00' WHERE position = ?",
  delete: "DELETE FROM entries WHERE position = ?",
  replace: `REPLACE INTO entries
    SELECT position, id, key, template, x'00', recorded_ms FROM entries WHERE position = ?`,
};

/** Runs `work` on a plain connection to a store's file, as any SQLite tool could. */
export function straightAt(folder, work) {
  const connection = new DatabaseSync(join(folder, "ledger.sqlite"));
  try {
    return work(connection);
  } finally {
    connection.close();
  }
}

/** Changes a store past its triggers. In `sql`, `entries` has each `body` and its `signatures` as text. */
export async function tamperWith(folder, sql, ...values) {
  const db = await Database.open(join(folder, "ledger.sqlite"), "");
  const stored = reader.page(db, 0, -1);
  db.exec(`DROP TRIGGER IF EXISTS entries_no_delete; DELETE FROM entries;
    CREATE TEMP TABLE entries (position, id, key, body, signatures, arrival, recordedAt)`);
  for (const { position, id, key, body, signatures, arrival = null, recordedAt } of stored) {
    const row = [position, id, key, body, JSON.stringify(signatures), arrival, recordedAt];
    db.run("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", ...row);
  }
  if (values.length > 0) db.run(sql, ...values);
  else db.exec(sql);
  const changed = db.all("SELECT * FROM entries ORDER BY position");
  db.exec("DROP TABLE temp.entries");
  const insert = entryInserter(db);
  for (const { signatures, arrival, ...row } of changed) {
    const entry = { ...row, signatures: stringsIn(signatures), arrival: arrival ?? undefined };
    insert(entry, Date.parse(row.recordedAt), row.position);
  }
  db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  db.close();
}

/** The parts of a conformance engine that any log over `ledger.sqlite` shares. */
export const sqliteHooks = {
  newPlace: () => join(scratchFolder(), "store"),

  async tamper(place, how, position) {
    try {
      straightAt(place, (connection) => connection.prepare(TAMPERING[how]).run(position));
      return false;
    } catch (error) {
      if (error.message.includes("append-only")) return true;
      throw error;
    }
  },

  /** A step is a statement, from BEGIN to COMMIT. */
  async failAtStep(_place, step, write) {
    let steps = 0;
    const spies = ["run", "get", "all"].map((method) => {
      const original = Database.prototype[method];
      return vi.spyOn(Database.prototype, method).mockImplementation(function (...args) {
        if (++steps === step) throw new Error("injected fault");
        return original.apply(this, args);
      });
    });
    await write();
    for (const spy of spies) spy.mockRestore();
    return steps >= step;
  },
};
