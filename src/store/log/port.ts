/**
 * The log port: all that an engine supplies. It knows no event type and answers no queries.
 *
 * Every engine keeps these promises, and the conformance suite tries to break each:
 *
 *  1. One observation is one event. A stored id is never stored again; another id under a stored
 *     key is refused with `KEY_CONFLICT`.
 *  2. That holds when processes race.
 *  3. Entries never change, even for someone who goes straight to the engine.
 *  4. An acknowledged write survives a crash.
 *  5. A batch is atomic, with its content and its cursor.
 *  6. Guards admit one winner; the others get `GUARD_FAILED`.
 *  7. A reader at position n never later finds a new entry at or before n.
 *  8. Entries come back byte for byte, so views rebuild to the same hash.
 *  9. Sync loses and duplicates nothing. It is built on 1 to 7 and asks no more of an engine.
 * 10. Cursors and leases are mutable, and apart from evidence. A holder whose lease has passed to
 *     another is fenced out with `LEASE_LOST`.
 */
export interface Log {
  /** Resolves once durable. A batch whose entries are all stored already passes any guard. */
  append(batch: Batch): Promise<Appended[]>;
  /** Up to `limit` entries, in order. Positions count up from 1, with no gaps. */
  read(after: number, limit: number): Promise<StoredEntry[]>;
  /** The highest position, or 0. */
  head(): Promise<number>;
  /** Resolves when the head may have passed `position`, or on abort. A hint to read again. */
  changed(position: number, signal: AbortSignal): Promise<void>;
  findById(id: string): Promise<StoredEntry | undefined>;
  /** The first entry stored under the key. */
  findByKey(key: string): Promise<StoredEntry | undefined>;

  /** For content too large to hold until its batch. Storing a hash twice keeps the first. */
  putContent(contents: readonly Content[]): Promise<void>;
  getContent(hash: string): Promise<Uint8Array | undefined>;
  /** Resolves once the bytes are gone from the engine's files, as far as it can see to that. */
  dropContent(hashes: readonly string[]): Promise<void>;

  getCursor(name: string): Promise<string | undefined>;
  /** Grants a lease that is free or expired, or renews the holder's own. */
  acquireLease(name: string, holder: string, ttlMs: number): Promise<Lease | undefined>;
  releaseLease(lease: Lease): Promise<void>;
  /** The unexpired leases whose names start with `prefix`, by name. Looking changes nothing. */
  heldLeases(prefix: string): Promise<Lease[]>;

  /** Waits for the writes in flight. */
  close(): Promise<void>;
}

export interface Batch {
  entries: readonly Entry[];
  contents?: readonly Content[];
  /** Refuses the batch if any of the tags saw an entry after the position. */
  guard?: { tags: readonly string[]; after: number };
  /** Refuses the batch unless the lease is still this holder's. */
  lease?: Lease;
  /** Moves a cursor with the entries; a batch may hold nothing else. */
  cursor?: { name: string; value: string };
  /** For entries from elsewhere: keeps both events where a key is reused. */
  keepConflicts?: boolean;
}

export interface Entry {
  /** SHA-256 in lower-case hex, as are `key` and content hashes. */
  id: string;
  key: string;
  body: string;
  tags: readonly string[];
  /** A set that only grows: appending a stored entry again, with the same body, adds any new ones. */
  signatures: readonly string[];
  /** How an entry from elsewhere got here. */
  arrival?: string;
}

export interface StoredEntry extends Omit<Entry, "tags"> {
  position: number;
  recordedAt: string;
}

export interface Appended {
  position: number;
  created: boolean;
}

export interface Content {
  hash: string;
  bytes: Uint8Array;
}

export interface Lease {
  name: string;
  holder: string;
  /** Rises with every new grant, and stays when the holder renews. */
  fence: number;
}
