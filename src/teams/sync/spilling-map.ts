import { Database } from "../../base/sqlite/database.ts";

type Entry = [key: string, value: string];

/** For what grows with the ledger: past a size it moves to a file, which goes when this closes. */
export class SpillingMap {
  static entriesInMemory = 20_000;
  readonly #recent = new Map<string, string>();
  #db: Database | undefined;

  get(key: string): string | undefined {
    const sql = "SELECT value FROM map WHERE key = ?";
    return this.#recent.get(key) ?? this.#db?.get<{ value: string }>(sql, key)?.value;
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  set(key: string, value = ""): void {
    if (this.#recent.set(key, value).size >= SpillingMap.entriesInMemory) this.#spill();
  }

  *sortedBy(order: "key" | "value"): Generator<Entry> {
    const sql = `SELECT key, value FROM map ORDER BY ${order}, key`;
    const rows = this.#spill().iterate<{ key: string; value: string }>(sql);
    for (const { key, value } of rows) yield [key, value];
  }

  close(): void {
    this.#db?.close();
    this.#db = undefined;
  }

  #spill(): Database {
    this.#db ??= Database.temporary(
      "CREATE TABLE map (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID",
    );
    const sql = "REPLACE INTO map SELECT value ->> 0, value ->> 1 FROM json_each(?) ORDER BY 1";
    this.#db.run(sql, JSON.stringify([...this.#recent]));
    this.#recent.clear();
    return this.#db;
  }
}
