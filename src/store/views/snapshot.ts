import { cursorOf, isFolded } from "./cursors.ts";
import { eventsView } from "./events.ts";
import type { Reader, ViewsFile } from "./file.ts";
import type { Database, SqlValue, View } from "./view.ts";

/** An open read transaction keeps the WAL from being emptied, so a slow operation loses its own. */
const LONGEST_PIN_MS = 5_000;

/** How a snapshot has its views brought up to date. */
export interface Source {
  file: ViewsFile;
  core: readonly View[];
  catchUp: () => Promise<number>;
  fold: (view: View, mostBatches?: number) => Promise<boolean>;
  withRecovery: (work: () => Promise<void>) => Promise<void>;
}

/**
 * Synchronous reads of the views as they were at one position of the log, whatever is committed
 * meanwhile. While it is not pinned to a read transaction, it reads the latest that anyone folded.
 */
export class Snapshot implements Database {
  position = 0;
  readonly #source: Source;
  /** Each view that it reads, by name, with the position up to which it is known to be folded. */
  readonly #included = new Map<string, { view: View; foldedTo: number }>();
  #mayPin: boolean;
  #pin: { reader: Reader; timer: NodeJS.Timeout; known: Map<string, unknown> } | undefined;
  /** The writes to the views that it has under way. A fold must see the latest, so none is pinned. */
  #writes = 0;
  #startedAt: number | undefined;
  #failure: { error: unknown } | undefined;

  constructor(source: Source, mayPin: boolean) {
    this.#source = source;
    this.#mayPin = mayPin;
  }

  get<Row>(sql: string, ...values: SqlValue[]) {
    return this.#db.get<Row>(sql, ...values);
  }

  all<Row>(sql: string, ...values: SqlValue[]) {
    return this.#db.all<Row>(sql, ...values);
  }

  iterate<Row>(sql: string, ...values: SqlValue[]) {
    return this.#db.iterate<Row>(sql, ...values);
  }

  /** Only inside `transaction`. */
  run(sql: string, ...values: SqlValue[]) {
    return this.#source.file.db.run(sql, ...values);
  }

  /** For a view that also caches what its readers work out. */
  transaction(work: () => unknown): Promise<this> {
    return this.#advance([], () => this.#source.file.db.transaction(work));
  }

  set seemsDamaged(value: boolean) {
    this.#source.file.db.seemsDamaged = value;
  }

  /**
   * Adds views that are folded on demand; the events and the core views are always there.
   * A snapshot that is not pinned also moves to the head of the log.
   */
  async including(...views: View[]): Promise<this> {
    const isLive = !this.#mayPin || (!this.#pin && this.#writes === 0);
    if (isLive) return this.refresh(...views);
    return this.#pin && views.every((view) => this.#has(view)) ? this : this.#advance(views);
  }

  /** As `including`, for a view that is of use while it is behind. False if it still is. */
  async includingUpTo(view: View, mostBatches: number): Promise<boolean> {
    if (!this.#pin) await this.including();
    if (this.#pin && this.#has(view)) return true;
    let isComplete = false;
    await this.#advance([], async () => {
      const foldedTo = this.position;
      isComplete = await this.#source.fold(view, mostBatches);
      if (isComplete && this.#mayPin) this.#included.set(view.name, { view, foldedTo });
    });
    return isComplete;
  }

  /** Moves to the head of the log. Each round of a long operation starts with this. */
  refresh(...views: View[]): Promise<this> {
    this.release();
    this.#failure = undefined;
    return this.#advance([...this.#source.core, ...views], async () => {
      this.position = await this.#source.catchUp();
    });
  }

  /** As `refresh`, but a failure is left to the next read, since there may be none. */
  async tryRefresh(...views: View[]): Promise<void> {
    await this.refresh(...views).catch((error: unknown) => {
      this.release();
      if (this.#mayPin) this.#failure = { error };
    });
  }

  /** As `tryRefresh`, with every view that it has read. The next such read finds them current. */
  refreshAll(): Promise<void> {
    return this.tryRefresh(...this.#views);
  }

  /** Computes once for as long as the views cannot have changed. */
  once<T>(key: string, compute: () => T): T {
    const known = this.#pin?.known;
    if (known && !known.has(key)) known.set(key, compute());
    return known ? (known.get(key) as T) : compute();
  }

  /** Ends the read transaction, as is due before a wait. */
  release(): void {
    this.#unpin();
    this.#included.clear();
    this.#startedAt = undefined;
  }

  get isPinned(): boolean {
    return this.#pin !== undefined;
  }

  /**
   * Runs `work` and closes the snapshot. To fold a view on demand it must unpin for a moment.
   * If a commit slips in then, `work` has `reruns` more tries, with that view folded beforehand.
   */
  async use<T>(work: (db: Snapshot) => Promise<T>, reruns: number): Promise<T> {
    try {
      for (let run = 0; ; run++) {
        await this.refreshAll();
        this.#startedAt = this.position;
        const [outcome] = await Promise.allSettled([work(this)]);
        if (run < reruns && (this.#startedAt ?? this.position) !== this.position) continue;
        if (outcome.status === "rejected") throw outcome.reason;
        return outcome.value;
      }
    } finally {
      this.#mayPin = false;
      this.#unpin();
    }
  }

  get #views(): View[] {
    return [...this.#included.values()].map(({ view }) => view);
  }

  #has(view: View): boolean {
    const isCurrent = this.#included.get(view.name)?.foldedTo === this.position;
    if (!isCurrent && !isFolded(this.#db, view)) return false;
    this.#included.set(view.name, { view, foldedTo: this.position });
    return true;
  }

  get #db() {
    if (this.#failure) throw this.#failure.error;
    return this.#pin?.reader.db ?? this.#source.file.db;
  }

  /** Unpins, runs `write` and folds `views`, then pins a state in which no view of its own is behind. */
  async #advance(views: readonly View[], write?: () => Promise<unknown>): Promise<this> {
    const { file, fold, withRecovery } = this.#source;
    let behind: View[] = [];
    await withRecovery(async () => {
      this.#unpin();
      this.#writes++;
      try {
        await write?.();
        const foldedTo = this.position;
        for (const view of new Set(views)) {
          await fold(view);
          if (this.#mayPin) this.#included.set(view.name, { view, foldedTo });
        }
      } finally {
        this.#writes--;
      }
      if (!this.#mayPin || this.#writes > 0) return;
      const timer = setTimeout(() => this.release(), LONGEST_PIN_MS).unref();
      this.#pin = { timer, reader: file.pin(), known: new Map() };
      this.position = cursorOf(this.#db, eventsView)?.position ?? 0;
      behind = this.#views.filter((view) => !this.#has(view));
    });
    return behind.length > 0 ? this.#advance(behind) : this;
  }

  #unpin(): void {
    clearTimeout(this.#pin?.timer);
    this.#pin?.reader.release();
    this.#pin = undefined;
  }
}
