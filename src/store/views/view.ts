import type { Database as Sqlite } from "../../base/sqlite/database.ts";
import type { LedgerEvent } from "../ledger/event.ts";
import type { Ledger } from "../ledger/ledger.ts";

export type { SqlValue } from "../../base/sqlite/database.ts";

/** What features use of the views' file: a snapshot when they read, a connection when they fold. */
export interface Database extends Pick<Sqlite, "get" | "all" | "iterate" | "run" | "seemsDamaged"> {
  transaction(work: () => unknown): Promise<unknown>;
}

export type PlacedEvent<Payload = unknown> = LedgerEvent<Payload> & { position: number };

/**
 * Tables derived from events. Each view has a cursor of its own, and is created and caught up
 * only when a snapshot includes it. A fold must give the same rows in whatever order events arrive.
 */
export interface View {
  name: string;
  /** Raise it when `fold` changes its meaning. A change to `tables` is noticed without that. */
  version: number;
  /** Each table's name, with the SQL that creates it and its indexes. */
  tables: Record<string, string>;
  /** The event types that it folds; all of them when absent. */
  types?: readonly string[];
  /** Whether it holds anything taken from content, which an erasure must then reach. */
  readsContent?: true;
  /** Ordered SELECTs of what enters the view hash: never times, positions or content. */
  hashed?: readonly string[];
  /** How many events to fold at a time, where the default would hold too much content. */
  foldSize?: number;
  /** Reads what it needs, then returns the change to make under the write lock. */
  fold(events: PlacedEvent[], ledger: Ledger): Change | Promise<Change>;
}

/** A view that most operations read, and that is cheap to fold. It advances with the events. */
export interface CoreView extends View {
  fold(events: PlacedEvent[]): Change;
}

export type Change = (db: Database) => void;
