import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Database, inodeOf, isWritable } from "../../base/sqlite/database.ts";
import { suggestsDamage } from "../../base/sqlite/faults.ts";
import { CURSORS_TABLE } from "./cursors.ts";

// NORMAL may lose the last commits in a power cut, never consistency; they are folded again.
// A rebuild passes the whole file through the WAL; the limit cuts back what a reader held up.
// The cache holds all that a large fold touches, or its pages would be written and read twice.
const PRAGMAS =
  "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000; PRAGMA journal_size_limit = 33554432";

export const viewsFile = (store: string) => join(store, "views.sqlite");

export const discardViews = (file: string) => discard(file, inodeOf(file));

type Fill = (db: Database) => Promise<unknown>;

interface Opened {
  db: Database;
  inode: bigint | undefined;
}

/** A connection in a read transaction. */
export interface Reader {
  db: Database;
  release(): void;
}

/** Counts the commits of other connections, and the changes of this one. */
const STATE = "SELECT data_version || ' ' || total_changes() AS state FROM pragma_data_version";

/** The views' file, which anyone may delete or damage at any time, also while it is open here. */
export class ViewsFile {
  #opened: Opened;
  #renewing: Promise<void> | undefined;
  #isClosed = false;
  #readers: { db: Database; users: number; state?: string }[] = [];

  readonly #privateFolder: string | undefined;

  private constructor(opened: Opened, privateFolder?: string) {
    this.#opened = opened;
    this.#privateFolder = privateFolder;
  }

  /** Reading advances the views, so a store that is read-only is read through a private copy. */
  static async open(file: string): Promise<ViewsFile> {
    if (isWritable(dirname(file))) return new ViewsFile(await openOrReplace(file));
    const folder = mkdtempSync(join(tmpdir(), "countersign-views-"));
    // Without the copy they are folded from the ledger, which only takes longer.
    await copy(file, viewsFile(folder)).catch(() => {});
    return new ViewsFile(await openOrReplace(viewsFile(folder)), folder);
  }

  get db(): Database {
    return this.#opened.db;
  }

  /** Starts a read transaction. Those that start with no commit between them share one. */
  pin(): Reader {
    const state = this.db.get<{ state: string }>(STATE)?.state;
    let found =
      this.#readers.find((each) => each.users > 0 && each.state === state) ??
      this.#readers.find((each) => each.users === 0);
    if (!found) this.#readers.push((found = { db: this.db.connectAgain(), users: 0 }));
    const reader = Object.assign(found, { state });
    if (reader.users++ === 0) reader.db.run("BEGIN");
    return { db: reader.db, release: () => --reader.users === 0 && reader.db.rollBack() };
  }

  /**
   * The same database as before, unless its file is gone, replaced or damaged. No reader gets the
   * new one before `fill` has run on it, so none can miss an erasure. `allow` may refuse a new one.
   */
  async usable(fill: Fill, allow: () => Promise<unknown>): Promise<Database> {
    const { db, inode } = this.#opened;
    const isDamaged = db.seemsDamaged || this.#readers.some((each) => each.db.seemsDamaged);
    if (!this.#isClosed && (isDamaged || inodeOf(db.file) !== inode)) {
      await (this.#renewing ??= this.#renew(fill, allow).finally(
        () => (this.#renewing = undefined),
      ));
    }
    return this.db;
  }

  close(): void {
    this.#isClosed = true;
    this.#closeConnections();
    if (this.#privateFolder) rmSync(this.#privateFolder, { recursive: true, force: true });
  }

  #closeConnections(): void {
    for (const { db } of [...this.#readers.splice(0), this.#opened]) db.close();
  }

  async #renew(fill: Fill, allow: () => Promise<unknown>): Promise<void> {
    await allow();
    const { db, inode } = this.#opened;
    // Windows cannot delete a file that is open.
    if (process.platform === "win32") this.#closeConnections();
    await discard(db.file, inode);
    const next = await openOrReplace(db.file);
    try {
      await fill(next.db);
    } finally {
      this.#closeConnections();
      this.#opened = next;
      if (this.#isClosed) next.db.close();
    }
  }
}

async function copy(from: string, to: string): Promise<void> {
  const source = Database.openToRead(from);
  await source.copyTo(to).finally(() => source.close());
}

async function openOrReplace(file: string): Promise<Opened> {
  // A new file must not meet the old one's write-ahead log, which a server may still be using.
  if (existsSync(`${file}-shm`) && inodeOf(file) === undefined) await discard(file, undefined);
  const found = inodeOf(file);
  try {
    return await connect(file);
  } catch (error) {
    if (!suggestsDamage(error instanceof Error ? (error.cause ?? error) : error)) throw error;
    await discard(file, found);
    return connect(file);
  }
}

async function connect(file: string): Promise<Opened> {
  const found = inodeOf(file);
  const db = await Database.open(file, `${PRAGMAS}; ${CURSORS_TABLE}`);
  return { db, inode: found ?? inodeOf(file) };
}

/** Leaves alone a file that another process has put in its place meanwhile. */
function discard(file: string, inode: bigint | undefined): Promise<void> {
  return Database.exclusively(`${file}.lock`, () => {
    const now = inodeOf(file);
    if (now === undefined ? !existsSync(`${file}-shm`) : now !== inode) return;
    // The shared memory goes last: while it stands alone, other processes wait for this lock.
    for (const suffix of ["", "-wal", "-shm"]) rmSync(file + suffix, { force: true });
  });
}
