import type * as z from "zod";
import { shortId } from "../../base/ids.ts";
import { isReadable, type Statement, type StoredEvent, type Unreadable } from "../ledger/event.ts";
import type { Weight } from "./authentic.ts";
import type { Database } from "./view.ts";

/** What the features declare, as far as it says which payloads are well formed. */
export interface Schemas {
  events: readonly (Weight & { payload: z.ZodType })[];
  kinds: readonly { name: string; change: z.ZodType; versions?: { content: z.ZodType } }[];
}

/** Records that keep their place in the log, but that no view is given. */
export const SET_ASIDE_TABLE =
  "CREATE TABLE set_aside (position INTEGER PRIMARY KEY, id TEXT, unreadable TEXT)";

const FAULTS = {
  newer: ["NEWER_FORMAT", "is newer than this program; upgrade to read it"],
  invalid: ["EVENT_INVALID", "is not a well-formed event"],
  outdated: ["OLDER_FORMAT", "has an older format, and could not be upgraded"],
} as const;

/** A type or kind that this program does not know fits, since nothing here reads it. */
export function fitsItsType({ type, payload }: Statement, { events, kinds }: Schemas): boolean {
  const known = events.find((each) => each.type === type);
  if (!known) return true;
  if (!known.payload.safeParse(payload).success) return false;
  if (!(payload instanceof Object && "kind" in payload)) return true;
  const kind = kinds.find(({ name }) => name === payload.kind);
  const fits = (schema: z.ZodType | undefined, value: unknown) =>
    schema?.safeParse(value).success ?? true;
  if ("change" in payload) return fits(kind?.change, payload.change);
  return (
    !("content" in payload) ||
    payload.content === null ||
    fits(kind?.versions?.content, payload.content)
  );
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
