import { DatabaseSync } from "@photostructure/sqlite";

const ENTRIES_IN_MEMORY = 20_000;

type Entry = [key: string, value: string];

/** For what grows with the ledger: past a size it moves to a file, which goes when this closes. */
export class SpillingMap {
  readonly #recent = new Map<string, string>();
  #table: ReturnType<typeof temporaryTable> | undefined;

  get(key: string): string | undefined {
    return this.#recent.get(key) ?? this.#table?.select.get(key)?.value;
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  set(key: string, value = ""): void {
    if (this.#recent.set(key, value).size >= ENTRIES_IN_MEMORY) this.#spill();
  }

  *sortedBy(order: "key" | "value"): Generator<Entry> {
    const rows = this.#spill().db.prepare(`SELECT key, value FROM map ORDER BY ${order}, key`);
    for (const { key, value } of rows.iterate()) yield [key, value];
  }

  close(): void {
    this.#table?.db.close();
    this.#table = undefined;
  }

  #spill() {
    const table = (this.#table ??= temporaryTable());
    table.insert.run(JSON.stringify([...this.#recent]));
    this.#recent.clear();
    return table;
  }
}

function temporaryTable() {
  // With no name, SQLite makes a private file that not even a crash leaves behind.
  const db = new DatabaseSync("");
  db.exec(`PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000;
    CREATE TABLE map (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID`);
  return {
    db,
    select: db.prepare("SELECT value FROM map WHERE key = ?"),
    insert: db.prepare(
      "REPLACE INTO map SELECT value ->> 0, value ->> 1 FROM json_each(?) ORDER BY 1",
    ),
  };
}
