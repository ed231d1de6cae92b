import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Database, inodeOf } from "../../base/sqlite/database.ts";
import { suggestsDamage } from "../../base/sqlite/faults.ts";
import { CURSORS_TABLE } from "./cursors.ts";

// NORMAL may lose the last commits in a power cut, never consistency; they are folded again.
// A rebuild passes the whole file through the WAL; the limit cuts back what a reader held up.
const PRAGMAS = "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 33554432";

export const viewsFile = (store: string) => join(store, "views.sqlite");

export const discardViews = (file: string) => discard(file, inodeOf(file));

type Fill = (db: Database) => Promise<unknown>;

interface Opened {
  db: Database;
  inode: bigint | undefined;
}

/** The views' file, which anyone may delete or damage at any time, also while it is open here. */
export class ViewsFile {
  #opened: Opened;
  #renewing: Promise<void> | undefined;
  #isClosed = false;

  private constructor(opened: Opened) {
    this.#opened = opened;
  }

  static async open(file: string): Promise<ViewsFile> {
    return new ViewsFile(await openOrReplace(file));
  }

  get db(): Database {
    return this.#opened.db;
  }

  /**
   * The same database as before, unless its file is gone, replaced or damaged. No reader gets the
   * new one before `fill` has run on it, so none can miss an erasure. `allow` may refuse a new one.
   */
  async sound(fill: Fill, allow: () => Promise<unknown>): Promise<Database> {
    const { db, inode } = this.#opened;
    if (!this.#isClosed && (db.seemsDamaged || inodeOf(db.file) !== inode)) {
      await (this.#renewing ??= this.#renew(fill, allow).finally(
        () => (this.#renewing = undefined),
      ));
    }
    return this.db;
  }

  close(): void {
    this.#isClosed = true;
    this.db.close();
  }

  async #renew(fill: Fill, allow: () => Promise<unknown>): Promise<void> {
    await allow();
    const { db, inode } = this.#opened;
    // Windows cannot delete a file that is open.
    if (process.platform === "win32") db.close();
    await discard(db.file, inode);
    const next = await openOrReplace(db.file);
    try {
      await fill(next.db);
    } finally {
      this.#opened = next;
      db.close();
      if (this.#isClosed) next.db.close();
    }
  }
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
