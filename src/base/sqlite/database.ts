import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  statSync,
} from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { backup, DatabaseSync } from "@photostructure/sqlite";
import { hasCode } from "../errors.ts";
import { whileContended } from "../retry.ts";
import { explainStorage, isBusy, RESULT_CODE, suggestsDamage } from "./faults.ts";

export type SqlValue = string | number | bigint | Uint8Array | null;
type Connection = InstanceType<typeof DatabaseSync>;
type Statement = ReturnType<Connection["prepare"]>;

/** One SQLite file in WAL mode, with cached statements. The log and the views each have one. */
export class Database {
  readonly file: string;
  /** Set once a statement has failed in a way that damage would explain. */
  seemsDamaged = false;
  #connection: Connection;
  /** When the file last changed, while it is read without locks. */
  #unlockedSince: bigint | undefined;
  readonly #statements = new Map<string, Statement>();

  private constructor(file: string, readOnly: boolean) {
    this.file = file;
    this.#connection = this.#connect(readOnly);
  }

  /** Locks need a WAL, which a read-only folder has only while another process has the file open. */
  #connect(readOnly: boolean): Connection {
    const { file } = this;
    this.#unlockedSince = readOnly && !isWritable(dirname(file)) ? idleSince(file) : undefined;
    // The driver waits without yielding, so only briefly; `retryWhileBusy` does the rest.
    return new DatabaseSync(this.#unlockedSince ? this.url : file, { readOnly, timeout: 250 });
  }

  /** Opens the file in the same way, also in another process. */
  get url(): URL {
    return new URL(this.#unlockedSince ? "?immutable=1" : "", pathToFileURL(this.file));
  }

  /** A file whose version is past `newestVersion` is opened read-only, and no byte of it changes. */
  static async open(file: string, pragmas: string, newestVersion = Infinity): Promise<Database> {
    let database: Database | undefined;
    try {
      createPrivately(file);
      const opened = (database = new Database(file, false));
      if ((await opened.retryWhileBusy(() => opened.#versionWithoutStatement())) > newestVersion) {
        return opened.#toReadOnly();
      }
      await opened.retryWhileBusy(() => opened.exec(`${pragmas}; PRAGMA journal_mode = WAL`));
      return opened;
    } catch (error) {
      database?.close();
      throw explainStorage(error, file);
    }
  }

  static openToRead(file: string): Database {
    try {
      return new Database(file, true);
    } catch (error) {
      throw explainStorage(error, file);
    }
  }

  /** With no name, SQLite makes a private file that not even a crash leaves behind. */
  static temporary(tables: string): Database {
    const database = new Database("", false);
    database.exec(`PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000; ${tables}`);
    return database;
  }

  /** Runs `work` in one process at a time. The system lets go of the lock if its holder dies. */
  static async exclusively(lockFile: string, work: () => void): Promise<void> {
    createPrivately(lockFile);
    const lock = new Database(lockFile, false);
    await lock.transaction(work).finally(() => lock.close());
  }

  /** One more connection to the same file. */
  connectAgain(): Database {
    return new Database(this.file, false);
  }

  version(): number {
    return this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
  }

  exec(sql: string): void {
    this.#watched(() => this.#connection.exec(sql));
  }

  run(sql: string, ...values: SqlValue[]): { changes: number; rowId: number } {
    const { changes, lastInsertRowid } = this.#watched(() => this.#prepare(sql).run(...values));
    return { changes, rowId: Number(lastInsertRowid) };
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.#watched(() => this.#prepare(sql).get(...values));
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#watched(() => this.#prepare(sql).all(...values));
  }

  *iterate<Row>(sql: string, ...values: SqlValue[]): Iterable<Row> {
    try {
      const statement = this.#connection.prepare(sql);
      // The driver's iterator points at its statement, but does not keep it from being collected.
      yield* Object.assign(statement.iterate(...values), { statement });
    } catch (error) {
      this.seemsDamaged ||= suggestsDamage(error);
      throw error;
    }
  }

  /** Runs `work`, again while the file is locked, and explains a failure of the storage. */
  async retryWhileBusy<T>(work: () => T): Promise<T> {
    try {
      if (this.#unlockedSince && this.#unlockedSince !== idleSince(this.file)) {
        this.close();
        this.#connection = this.#connect(true);
      }
      return await whileContended(isBusy, work);
    } catch (error) {
      throw explainStorage(error, this.file);
    }
  }

  /** Runs `work` under the write lock, all or nothing. */
  transaction<T>(work: () => T): Promise<T> {
    return this.retryWhileBusy(() => this.#atomically(work));
  }

  /** Writes the file anew and empties its WAL, so that deleted bytes are left in neither. */
  async rewrite(): Promise<void> {
    await this.retryWhileBusy(() => this.exec("VACUUM"));
    await this.retryWhileBusy(() => {
      // A checkpoint that a reader holds up says so in its result, not by an error.
      const { busy } = this.all<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")[0] ?? {};
      if (busy)
        throw Object.assign(new Error("A reader is in the way"), { errcode: RESULT_CODE.busy });
    });
  }

  /** Empties the WAL as far as readers allow. Left to `close`, that work would lock them out. */
  checkpoint(): Promise<void> {
    // The passive one does the copying, since it holds up no writer either.
    return this.retryWhileBusy(() =>
      this.exec("PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)"),
    );
  }

  /** Copies the whole database over `file`, under SQLite's locks on both. */
  async copyTo(file: string): Promise<void> {
    createPrivately(file);
    try {
      // In one step, since a write between two steps would start the copy over.
      await backup(this.#connection, file, { rate: -1 });
    } catch (error) {
      throw explainStorage(error, file);
    }
  }

  /** The file stays open until its statements are collected: see `releaseClosedDatabases`. */
  close(): void {
    this.rollBack();
    this.#statements.clear();
    if (this.#connection.isOpen) this.#connection.close();
  }

  /** Ends the open transaction, if there is one. */
  rollBack(): void {
    if (this.#connection.isOpen && this.#connection.isTransaction) this.exec("ROLLBACK");
  }

  /** Leaves nothing to collect, so that a `close` right after takes effect at once. */
  #versionWithoutStatement(): number {
    let version = 0;
    this.#connection.function("report", (found: number) => (version = found));
    this.exec("SELECT report(user_version) FROM pragma_user_version");
    return version;
  }

  #toReadOnly(): Database {
    const reader = new Database(this.file, true);
    // The last connection to close would fold the WAL into the file, so the reader attaches first.
    reader.version();
    this.close();
    return reader;
  }

  #atomically<T>(work: () => T): T {
    this.run("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } finally {
      this.rollBack();
    }
  }

  #watched<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      this.seemsDamaged ||= suggestsDamage(error);
      throw error;
    }
  }

  #prepare(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (statement) return statement;
    // SQLite plans with a bare limit's value, and so would compile the statement at every call.
    statement = this.#connection.prepare(sql.replaceAll("LIMIT ?", "LIMIT +?"));
    this.#statements.set(sql, statement);
    return statement;
  }
}

/** SQLite would make the file world-readable; its WAL takes the mode that the file has. */
export function createPrivately(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    // Only a new file is opened: closing an existing one would drop this process's locks on it.
    closeSync(openSync(file, "wx", 0o600));
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  }
}

/** When a database last changed, unless it has a WAL. */
function idleSince(file: string): bigint | undefined {
  if (existsSync(`${file}-wal`)) return undefined;
  return statSync(file, { bigint: true, throwIfNoEntry: false })?.mtimeNs;
}

/** What does not exist yet counts as writable. */
export function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch (error) {
    // Another process may have made it since.
    return hasCode(error, "ENOENT") || !existsSync(path);
  }
}

/** Nothing, for a file that is absent or empty. */
export function inodeOf(file: string): bigint | undefined {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  return stats?.size ? stats.ino : undefined;
}
