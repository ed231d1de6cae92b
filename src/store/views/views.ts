import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { CountersignError, hasCode } from "../../base/errors.ts";
import { progress, type Report } from "../../base/progress.ts";
import type { Database } from "../../base/sqlite/database.ts";
import type { Unreadable } from "../ledger/event.ts";
import { createView, cursorIn, dropAllViews, dropContentViews } from "./cursors.ts";
import { isErased } from "./erased.ts";
import { eventsView } from "./events.ts";
import { ViewsFile } from "./file.ts";
import { fold, readNewEvents } from "./folding.ts";
import { everythingCounts, type Feed, forgetJudgment, type Judge, overturnedBy } from "./judge.ts";
import { lastSeen, requireNoLoss } from "./loss.ts";
import { sweepScratchFiles, withScratchFile } from "./scratch.ts";
import { Snapshot, type Source } from "./snapshot.ts";
import type { View } from "./view.ts";

/** No other process reads a scratch file, and a crash discards it. */
const SCRATCH_PRAGMAS = "PRAGMA synchronous = OFF; PRAGMA cache_size = -50000";

interface Reading {
  /** Told how any long fold is getting on. */
  report?: Report;
  /** How often the work may run again to get one snapshot, if it has no effects. */
  reruns?: number;
  /** False for work that gets `latest`, and catches up by itself. */
  isPinned?: boolean;
  /** Whether the work may start over once damaged views are renewed. */
  mayRepeat?: () => boolean;
}

/** The disposable file of everything derived from the ledger. Any process may advance it. */
export class Views {
  /** The event, newer than this program, before which the views have stopped. */
  haltedAt: Unreadable | undefined;
  /** Never pinned, for work outside an operation. It is as current as its last `refresh`. */
  readonly latest: Snapshot;
  readonly #source: Source;
  readonly #file: ViewsFile;
  readonly #feed: Feed;
  readonly #listeners = new Set<{ report: Report }>();
  /** The database that has been seen to belong to this ledger. */
  #matched: Database | undefined;

  private constructor(file: ViewsFile, feed: Feed) {
    this.#file = file;
    this.#feed = feed;
    this.#source = {
      file,
      core: feed.coreViews,
      catchUp: () => this.#catchUp(this.#db),
      fold: (view, mostBatches) => fold(this.#db, view, feed, this.#report, mostBatches),
      withRecovery: (work) => this.#withRecovery(work),
    };
    this.latest = new Snapshot(this.#source, false);
  }

  static async open(file: string, feed: Feed): Promise<Views> {
    const views = new Views(await ViewsFile.open(file), feed);
    try {
      await views.#withRecovery(() => views.#matchLedger(views.#db));
    } catch (error) {
      // `status`, `verify` and `restore` still have work to do on such a ledger.
      if (hasCode(error, "NEWER_FORMAT", "LEDGER_LOST")) return views;
      views.close();
      throw error;
    }
    return views;
  }

  get #db(): Database {
    return this.#file.db;
  }

  /** Runs `work` on a snapshot that holds every write acknowledged so far. */
  read<T>(work: (db: Snapshot) => Promise<T>, reading: Reading = {}): Promise<T> {
    const { report = () => {}, reruns = 0, isPinned = true, mayRepeat } = reading;
    const listener = { report };
    this.#listeners.add(listener);
    const run = () =>
      isPinned ? new Snapshot(this.#source, true).use(work, reruns) : work(this.latest);
    return this.#withRecovery(run, mayRepeat).finally(() => this.#listeners.delete(listener));
  }

  /** Without a look at the ledger, for when that cannot be read. */
  async asLastFolded(view: View): Promise<Database> {
    for (const each of [eventsView, view]) await cursorIn(this.#db, each);
    return this.#db;
  }

  /** Runs `work`. If it fails over lost or damaged views, they are renewed and it runs once more. */
  async #withRecovery<T>(work: () => Promise<T>, mayRepeat = () => true): Promise<T> {
    // Views that went with their whole store must not bring its folder back.
    const hasLedger = () => this.#feed.ledger.log.head();
    const fill = async (db: Database) => {
      await this.#catchUp(db);
      for (const view of this.#feed.coreViews) await fold(db, view, this.#feed, this.#report);
    };
    const usable = () => this.#file.usable(fill, hasLedger);
    const used = await usable();
    try {
      return await work();
    } catch (cause) {
      if ((await usable()) === used) throw cause;
      if (mayRepeat()) return work();
      throw new CountersignError(
        "VIEWS_RENEWED",
        "The views were damaged, and have been renewed. The ledger is unharmed.",
        "Part of the request may be stored: look at `countersign log` before you repeat it.",
        { cause },
      );
    }
  }

  /** Judges again at the next read, as is due once stored events have gained signatures. */
  async recheckTrust(): Promise<void> {
    const db = await this.#current();
    await db.transaction(() => forgetJudgment(db));
  }

  /** Runs `work` on the views as another judge has them: these, unless the two disagree. */
  async under<T>(judge: Judge, work: (views: Views) => Promise<T>): Promise<T> {
    const overturned = await overturnedBy(judge, await this.#current(), this.#feed);
    if (overturned.length === 0) return work(this);
    return this.#aside({ ...this.#feed, judgeFor: async () => judge }, work);
  }

  /** Has `fill` fold new views aside, then puts them in place. Until then, readers keep these. */
  async replace<T>(fill: (views: Views) => Promise<T>): Promise<T> {
    await this.#withRecovery(() => this.#requireNoLoss(this.#db));
    await sweepScratchFiles(this.#db.file);
    return this.#aside(this.#feed, async (fresh) => {
      const result = await fill(fresh);
      await this.#withRecovery(async () => {
        await (await fresh.#current()).copyTo(this.#db.file);
        await this.#db.checkpoint();
      });
      return result;
    });
  }

  isErased(hash: string): boolean {
    return isErased(this.#db, hash);
  }

  /** Leaves nothing that was taken from content in the file, its free pages or its WAL. */
  async scrub(): Promise<void> {
    await sweepScratchFiles(this.#db.file);
    await this.#withRecovery(async () => {
      const db = this.#db;
      await db.transaction(() => dropContentViews(db));
      await db.rewrite();
    });
  }

  async clear(): Promise<void> {
    await this.#withRecovery(() => clearAll(this.#db));
  }

  /** Equal for equal sets of events, whatever their order of arrival and whoever is trusted. */
  hash(views: readonly View[]): Promise<string> {
    const hashed = views.filter((view) => view.hashed);
    return this.under(everythingCounts, async (impartial) => {
      const db = await impartial.#current(...hashed);
      const hash = createHash("sha256");
      const reached = progress(this.#report, "Hashing the views", "rows");
      let rows = 0;
      for (const sql of [eventsView, ...hashed].flatMap((view) => view.hashed ?? [])) {
        for (const row of db.iterate(sql)) {
          hash.update(JSON.stringify(row));
          reached(++rows);
        }
      }
      return hash.digest("hex");
    });
  }

  close(): void {
    this.#file.close();
  }

  async #current(...views: View[]): Promise<Database> {
    await this.latest.refresh(...views);
    return this.#db;
  }

  /** Views of the same events in another order are thrown away. Those that show a loss are kept. */
  async #matchLedger(db: Database): Promise<void> {
    if (this.#matched === db) return;
    await this.#requireNoLoss(db);
    const { position, id } = await cursorIn(db, eventsView);
    const [entry] = await this.#feed.ledger.log.read(position - 1, 1);
    if (position > 0 && entry?.id !== id) await clearAll(db);
    this.#matched = db;
  }

  #requireNoLoss(db: Database): Promise<void> {
    return requireNoLoss(this.#feed.ledger.log, lastSeen(db), dirname(db.file));
  }

  async #catchUp(db: Database): Promise<number> {
    await this.#matchLedger(db);
    const { position, haltedAt } = await readNewEvents(db, this.#feed, this.#report);
    this.haltedAt = haltedAt;
    return position;
  }

  #aside<T>(feed: Feed, work: (views: Views) => Promise<T>): Promise<T> {
    return withScratchFile(this.#db.file, async (file) => {
      const scratch = await Views.open(file, feed);
      scratch.#db.exec(SCRATCH_PRAGMAS);
      scratch.#listeners.add({ report: this.#report });
      return work(scratch).finally(() => scratch.close());
    });
  }

  readonly #report: Report = (line, kind) => {
    for (const { report } of this.#listeners) report(line, kind);
  };
}

function clearAll(db: Database): Promise<void> {
  return db.transaction(() => {
    dropAllViews(db);
    createView(db, eventsView);
  });
}
