import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { vi } from "vitest";
import { Database } from "../../src/base/sqlite/database.ts";
import { scratchFolder } from "./folders.js";

const TAMPERING = {
  update: "UPDATE entries SET body = 'forged' WHERE position = ?",
  delete: "DELETE FROM entries WHERE position = ?",
  replace: `REPLACE INTO entries
    SELECT position, id_prefix, key_prefix, id, key, 'forged', signatures, arrival, recorded_at
    FROM entries WHERE position = ?`,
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
