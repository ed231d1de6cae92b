import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { CountersignError, fail, messageOf, unless } from "../../../base/errors.ts";
import { formats, newerFormat } from "../../../base/formats.ts";
import { sha256 } from "../../../base/hash.ts";
import { limits } from "../../../base/limits.ts";
import type { Report } from "../../../base/progress.ts";
import type { Address } from "./address.ts";
import { CREATE_IF_MISSING, VERSION } from "./schema.ts";
import { upgrade } from "./upgrade.ts";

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
  static async open(address: Address, report: Report): Promise<Database> {
    const db = new Database(address);
    try {
      await db.#requireUnicode();
      await db.#once(CREATE_IF_MISSING);
      const found = await unless(["STORE_DENIED"], db.#once(VERSION));
      if (found?.rows[0]?.version < formats.postgres.current) await db.#upgrade(report);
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

  async #upgrade(report: Report): Promise<void> {
    const client = await this.#pool.connect();
    // A broken connection also fails the statement under way, which is where it is reported.
    client.on("error", () => {});
    try {
      await upgrade(client, this.#name, report);
    } catch (error) {
      throw error instanceof CountersignError ? error : explainFailure(error, this.#name);
    } finally {
      // Closing it rolls back whatever was not committed.
      client.release(true);
    }
  }

  /** A newer schema refuses every write, and is read for as long as it fits these queries. */
  async #requireKnownFormat(): Promise<void> {
    const [found] = await this.tryRead<{ version: number }>(VERSION);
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

type Explanation = [code: Uppercase<string>, what: string, hint: string];

const SIGN_IN: Explanation = [
  "STORE_DENIED",
  "refused to sign this user in",
  "Check the user in the address, and the password there or in PGPASSWORD.",
];

/** By SQLSTATE, or by its two-letter class. */
const EXPLANATIONS: Record<string, Explanation> = {
  "28": SIGN_IN,
  "3D": ["NOT_FOUND", "does not exist", "Create it with `createdb`, or correct the address."],
  "42501": [
    "STORE_DENIED",
    "does not give this user the rights that a store needs",
    "Connect as the database's owner, or ask for the grants that docs/engines.md lists.",
  ],
  "25006": ["STORE_READ_ONLY", "cannot be written", "Name the primary server, not a standby."],
  "53100": ["DISK_FULL", "has no room", "Nothing was stored. Free some space there and retry."],
  "55P03": [
    "STORE_BUSY",
    "was held by another session for longer than the limit",
    "Nothing was written. Try again; if it repeats, look for that session in pg_stat_activity.",
  ],
  XX001: ["STORE_CORRUPT", "is damaged", "Keep a copy of it, then restore a backup."],
};

/** Whether the same statement may succeed on a new connection. */
function isDisconnection(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return /^(08|57P|53300)/.test(error.code ?? "");
  // All else that the driver throws comes from the socket, TLS or the sign-in exchange.
  return !lacksPassword(error);
}

function explainFailure(cause: unknown, name: string, mayHaveWritten = false): unknown {
  const explanation = explanationOf(cause, mayHaveWritten);
  if (!explanation) return cause;
  const [code, what, hint] = explanation;
  // A host with several addresses fails with a list of errors, and no message of its own.
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  return new CountersignError(code, `${name} ${what} (${reason}).`, hint, { cause });
}

function explanationOf(cause: unknown, mayHaveWritten: boolean): Explanation | undefined {
  if (isDisconnection(cause)) {
    const hint = mayHaveWritten
      ? "The write is stored whole or not at all. Once the server is back, look with " +
        "`countersign log`, or repeat it with the same --key."
      : "Check that the server runs, and the host, port and sslmode in the address. " +
        "A certificate from a private authority needs sslrootcert.";
    return ["STORE_UNREACHABLE", "cannot be reached", hint];
  }
  if (!(cause instanceof pg.DatabaseError)) return SIGN_IN;
  const state = cause.code ?? "";
  return EXPLANATIONS[state] ?? EXPLANATIONS[state.slice(0, 2)];
}

function lacksPassword(error: unknown): boolean {
  return messageOf(error).startsWith("SASL:");
}
