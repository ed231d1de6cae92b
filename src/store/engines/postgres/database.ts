import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { fail } from "../../../base/errors.ts";
import { formats, newerFormat } from "../../../base/formats.ts";
import { sha256 } from "../../../base/hash.ts";
import { limits } from "../../../base/limits.ts";
import type { Address } from "./address.ts";
import { explainFailure, isDisconnection } from "./failures.ts";
import { CREATE_IF_MISSING } from "./schema.ts";

const CONNECTIONS = 4;
const LONGEST_PAUSE_MS = 1_000;

// Whatever the server's defaults are: a write must see what was committed while it waited for the
// lock, and be on disk before it is acknowledged. Each statement is planned once, by its index: a
// plan made for a table that was still small would scan it whole as it grows.
const SESSION = `
  SET plan_cache_mode = force_generic_plan;
  SET enable_seqscan = off;
  SET jit = off;
  SET default_transaction_isolation = 'read committed';
  SET lock_timeout = ${limits.lockWaitMs};
  SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'
`;

const types: pg.CustomTypesConfig = {
  getTypeParser: (type) =>
    type === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(type),
};

/** Statements that each commit alone and are safe to repeat, so they outlast their connection. */
export class Database {
  readonly #name: string;
  readonly #pool: pg.Pool;
  readonly #statementNames = new Map<string, string>();
  #closing: Promise<void> | undefined;

  private constructor({ config, name }: Address) {
    this.#name = name;
    this.#pool = new pg.Pool({
      ...config,
      types,
      max: CONNECTIONS,
      allowExitOnIdle: true,
      onConnect: (client) => client.query(SESSION),
    });
    // The pool drops an idle connection that breaks, and the next statement makes a new one.
    this.#pool.on("error", () => {});
  }

  /** A server that is not there is reported at once: the address is more likely wrong than late. */
  static async open(address: Address): Promise<Database> {
    const db = new Database(address);
    try {
      await db.#requireUnicode();
      await db.#once(CREATE_IF_MISSING);
      return db;
    } catch (error) {
      await db.close();
      throw error;
    }
  }

  read<Row>(sql: string, values: unknown[] = []): Promise<Row[]> {
    return this.#retryWhileBusy(sql, values, false);
  }

  write<Row>(sql: string, values: unknown[]): Promise<Row[]> {
    return this.#retryWhileBusy(sql, values, true);
  }

  /** A read that does not wait for an absent server, and then gives no rows. */
  tryRead<Row>(sql: string): Promise<Row[]> {
    return this.#run<Row>(sql, []).catch(() => []);
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#pool.end());
  }

  async #retryWhileBusy<Row>(sql: string, values: unknown[], isWrite: boolean): Promise<Row[]> {
    let deadline: number | undefined;
    for (let pause = 10; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      if (this.#closing) throw new Error("The store is closed.");
      try {
        return await this.#run(sql, values);
      } catch (error) {
        deadline ??= performance.now() + limits.lockWaitMs;
        if (!isDisconnection(error)) await this.#requireKnownFormat();
        else if (performance.now() < deadline) {
          await sleep(pause * Math.random());
          continue;
        }
        throw explainFailure(error, this.#name, isWrite);
      }
    }
  }

  /** Named, so that each connection plans it once. */
  async #run<Row>(text: string, values: unknown[]): Promise<Row[]> {
    let name = this.#statementNames.get(text);
    if (!name) this.#statementNames.set(text, (name = sha256(text).slice(0, 16)));
    return (await this.#pool.query({ name, text, values })).rows;
  }

  #once(sql: string): Promise<pg.QueryResult> {
    return this.#pool.query(sql).catch((error: unknown) => {
      throw explainFailure(error, this.#name);
    });
  }

  /** A newer schema refuses every write, and is read for as long as it fits these queries. */
  async #requireKnownFormat(): Promise<void> {
    const [found] = await this.tryRead<{ version: number }>(
      "SELECT version FROM countersign.format",
    );
    if (found && found.version > formats.postgres.current) {
      throw newerFormat("postgres", found.version, this.#name);
    }
  }

  async #requireUnicode(): Promise<void> {
    const encoding = (await this.#once("SHOW server_encoding")).rows[0].server_encoding;
    if (encoding === "UTF8") return;
    fail(
      "INVALID_INPUT",
      `${this.#name} has the encoding ${encoding}, and a store needs UTF8.`,
      "Create one with `createdb --encoding UTF8 --template template0`.",
    );
  }
}
