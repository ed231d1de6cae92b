import type { SourceEvent } from "../evidence/ingest/schema.ts";
import type { ModuleDeclaration } from "./declaration.ts";

/**
 * A connector. It reads its source and describes what it finds; storage, duplicates, leases, cursors
 * and health are Countersign's. It has `pull`, `documents` or both. To fail, it throws.
 */
export interface SourceModule {
  declaration: ModuleDeclaration;
  /** Checks and completes what `source add` was given, with no network. */
  configure?(given: Given): Promise<Setting> | Setting;
  /** Really reaches the source, and says in a line what it found. */
  preflight(connection: Connection): Promise<string>;
  /** What changed since the cursor. One change must give one idempotency key, whoever sees it. */
  pull?(connection: Connection, cursor: string | undefined): AsyncIterable<Page>;
  /** Every document that is there now. Countersign works out versions, renames and deletions. */
  documents?(connection: Connection): AsyncIterable<ListedDocument>;
  /** Calls `changed` whenever a pull may find something, and resolves once the signal has aborted. */
  watch?(connection: Connection, changed: () => void): Promise<void>;
  webhook?: Webhook;
}

export interface Setting {
  place: string;
  options: Record<string, string>;
}

export interface Given extends Partial<Pick<Setting, "place">>, Pick<Setting, "options"> {
  cwd: string;
}

export interface Connection extends Setting {
  name: string;
  signal: AbortSignal;
  report: (line: string) => void;
}

export interface Page {
  events: readonly SourceEvent[];
  /** Kept once these events are durable. Ids, digests and times only: it cannot be erased. */
  cursor?: string;
  /** How far the source has been read, as a time or a number. */
  watermark?: string;
}

export interface ListedDocument {
  path: string;
  /** Nothing, if it has gone since it was listed or cannot be taken. */
  read(): Promise<{ bytes: Uint8Array; modifiedAt: Date } | undefined>;
}

export interface Delivery {
  headers: Headers;
  body: Uint8Array;
}

export interface Webhook {
  /** Judges the raw bytes, before anything parses them. */
  verify(delivery: Delivery, secret: string): boolean;
  eventsOf(delivery: Delivery, connection: Connection): SourceEvent[] | Promise<SourceEvent[]>;
}
