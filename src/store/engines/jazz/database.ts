import { randomUUID } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { CountersignError, hasCode, messageOf } from "../../../base/errors.ts";
import { formats } from "../../../base/formats.ts";
import { whileContended } from "../../../base/retry.ts";
import { type Address, SECRET_VARIABLE } from "./address.ts";
import { type Put, type Rows, rowId, type Table } from "./tables.ts";
import type { Method, Thread } from "./thread.ts";

const EMPTY: Rows["head"] = { name: "head", format: formats.jazz.current, commits: 0, position: 0 };

interface Query<Row> {
  where: Partial<Record<keyof Row | "id", unknown>>;
  columns?: (keyof Row)[];
  /** Takes this many, by position. */
  limit?: number;
}

/** A Jazz store, in a folder or on a server. Reads and commits go to its authority, never a cache. */
export class Database {
  readonly name: string;
  /** Whether other processes may write to it. */
  readonly isShared: boolean;
  readonly #thread: Thread;
  readonly #handle = randomUUID();

  private constructor({ name, store }: Address, thread: Thread) {
    this.name = name;
    this.isShared = "url" in store;
    this.#thread = thread;
  }

  static async open(address: Address, thread: Thread): Promise<Database> {
    const { store } = address;
    const db = new Database(address, thread);
    if ("path" in store) {
      await mkdir(store.path, { recursive: true, mode: 0o700 }).catch((error) =>
        db.#explain(error),
      );
    }
    await whileContended(
      (error) => messageOf(error).includes("already open"),
      () =>
        db.#thread("open", db.#handle, store).catch(async (error: unknown) => {
          await db.close();
          db.#explain(error);
        }),
    );
    return db;
  }

  select<Name extends Table>(table: Name, query: Query<Rows[Name]>): Promise<Rows[Name][]> {
    return this.#call("select", table, query);
  }

  async named<Name extends Table>(
    table: Name,
    names: readonly string[],
    columns?: (keyof Rows[Name])[],
  ): Promise<Rows[Name][]> {
    if (names.length === 0) return [];
    const where: Query<Rows[Name]>["where"] = {};
    where.id = { in: [...new Set(names)].map((name) => rowId(table, name)) };
    return this.select(table, { where, columns });
  }

  async head(): Promise<Rows["head"]> {
    return (await this.named("head", [EMPTY.name]))[0] ?? EMPTY;
  }

  /** Writes one row outside the order of commits. */
  async put({ table, row }: Put): Promise<void> {
    await this.#call("put", table, rowId(table, row.name), row);
  }

  /** Writes all of the rows or none, provided that the store has seen exactly `commits` commits. */
  async commit(commits: number, puts: Put[]): Promise<void> {
    const rows = puts.map((put) => ({ ...put, id: rowId(put.table, put.row.name) }));
    await this.#call("commit", rowId("head", EMPTY.name), commits, rows);
  }

  close(): Promise<void> {
    return this.#call("close");
  }

  #call<Result>(method: Method, ...args: unknown[]): Promise<Result> {
    return this.#thread<Result>(method, this.#handle, ...args).catch((error) =>
      this.#explain(error),
    );
  }

  #explain(cause: unknown): never {
    const explained = (code: Uppercase<string>, what: string, hint: string) =>
      new CountersignError(code, `${this.name} ${what}.`, hint, { cause });
    const reason = messageOf(cause);
    if (hasCode(cause, "EACCES", "EPERM", "EROFS", "ENOTDIR", "EEXIST")) {
      const hint = "Allow writes to that folder, or name another.";
      throw explained("STORE_READ_ONLY", `cannot be written (${reason})`, hint);
    }
    if (/could not reach|websocket closed|failed: 5\d\d\b/.test(reason)) {
      const hint = "Check that the server runs, then repeat the command. No write is half done.";
      throw explained("STORE_UNREACHABLE", "cannot be reached", hint);
    }
    // Jazz gives the server's answer only as text.
    const status = /failed: (\d{3})\b/.exec(reason)?.[1];
    if (status === "404") {
      throw explained("NOT_FOUND", "does not exist", "Check the app id in the address.");
    }
    if (status === "401" || status === "403") {
      const hint = `Put the app's admin secret in ${SECRET_VARIABLE}.`;
      throw explained("STORE_DENIED", "refused the secret", hint);
    }
    throw cause;
  }
}
