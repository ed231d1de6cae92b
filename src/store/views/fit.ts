import type * as z from "zod";
import { shortId } from "../../base/ids.ts";
import { isReadable, type Statement, type StoredEvent, type Unreadable } from "../ledger/event.ts";
import type { Database } from "./view.ts";

/** The part of the catalogue that says which events are well formed and authentic. */
export interface Schemas {
  events: readonly {
    type: string;
    payload: z.ZodType;
    fitsKind?(payload: unknown, catalogue: Schemas): boolean;
    needsAuthority?: unknown;
    gates?: true;
  }[];
}

/** Records that keep their place in the log, but that no view is given. */
export const SET_ASIDE_TABLE =
  "CREATE TABLE set_aside (position INTEGER PRIMARY KEY, id TEXT, unreadable TEXT)";

const FAULTS = {
  newer: ["NEWER_FORMAT", "is newer than this program; upgrade to read it"],
  invalid: ["EVENT_INVALID", "is not a well-formed event"],
  outdated: ["OLDER_FORMAT", "has an older format, and could not be upgraded"],
} as const;

/** A type that this program does not know fits, since nothing here reads it. */
export function fitsItsType({ type, payload }: Statement, schemas: Schemas): boolean {
  const known = schemas.events.find((each) => each.type === type);
  if (!known) return true;
  return known.payload.safeParse(payload).success && (known.fitsKind?.(payload, schemas) ?? true);
}

export function fitted(
  record: StoredEvent | Unreadable,
  schemas: Schemas,
): StoredEvent | Unreadable {
  if (!isReadable(record) || fitsItsType(record, schemas)) return record;
  return { position: record.position, id: record.id, unreadable: "invalid" };
}

/** Splits a page of the log, up to the first event that is newer than this program. */
export async function sift(page: (StoredEvent | Unreadable)[], load: () => Promise<Schemas>) {
  const events: StoredEvent[] = [];
  const setAside: Unreadable[] = [];
  let schemas: Schemas | undefined;
  let last: StoredEvent | Unreadable | undefined;
  for (const read of page) {
    const record = fitted(read, (schemas ??= await load()));
    if (isReadable(record)) events.push(record);
    else if (record.unreadable === "newer") return { events, setAside, last, newer: record };
    else setAside.push(record);
    last = record;
  }
  return { events, setAside, last, newer: undefined };
}

/** It names the record, and says nothing of what it holds. */
export function whyUnreadable({ id, position, unreadable }: Unreadable) {
  const [code, fault] = FAULTS[unreadable];
  return { code, message: `Record ${shortId(id)}, at position ${position}, ${fault}.` };
}

export function noteSetAside(db: Database, records: readonly Unreadable[]): void {
  for (const { position, id, unreadable } of records) {
    db.run("INSERT INTO set_aside VALUES (?, ?, ?)", position, id, unreadable);
  }
}

export function setAsideIn(db: Database): Unreadable[] {
  return db.all<Unreadable>("SELECT * FROM set_aside ORDER BY position");
}
