import type { Database as Sqlite } from "../../base/sqlite/database.ts";
import type { StoredEvent } from "../ledger/event.ts";
import { addToSet, EMPTY_SET, eventSetHash } from "../ledger/event-set.ts";
import { ERASED_TABLE, erasure, noteErasure } from "./erased.ts";
import { SET_ASIDE_TABLE } from "./fit.ts";
import type { Database, PlacedEvent, SqlValue } from "./view.ts";

/** The log, made queryable. It is fed from the ledger, and every other view is fed from it. */
export const eventsView = {
  name: "events",
  version: 1,
  tables: {
    events: `
      CREATE TABLE events (
        position INTEGER PRIMARY KEY, id TEXT, type TEXT, subject TEXT, actor TEXT,
        occurred_at TEXT, payload TEXT, counts INTEGER
      );
      CREATE INDEX events_by_id ON events (id);
      CREATE INDEX events_by_subject ON events (subject, type);
      CREATE INDEX events_by_type ON events (type);
      CREATE INDEX events_by_actor ON events (actor);
      CREATE INDEX events_discounted ON events (subject) WHERE NOT counts`,
    erased: ERASED_TABLE,
    set_aside: SET_ASIDE_TABLE,
    event_set: `
      CREATE TABLE event_set (count INTEGER, sum TEXT, arrivals INTEGER, judged_by TEXT);
      INSERT INTO event_set VALUES (0, '${EMPTY_SET}', 0, '')`,
  },
  hashed: ["SELECT id, type, subject, actor FROM events ORDER BY id"],
};

export function insertEvents(
  db: Sqlite,
  events: readonly StoredEvent[],
  discounted: Set<StoredEvent>,
): void {
  for (const event of events) {
    const { position, id, type, subject, actor, occurredAt, payload } = event;
    const sql = "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    const counts = Number(!discounted.has(event));
    db.run(sql, position, id, type, subject, actor, occurredAt, JSON.stringify(payload), counts);
  }
  for (const event of events) if (event.type === erasure.type) noteErasure(db, event);
  const sum = addToSet(
    totals(db).sum,
    events.map(({ id }) => id),
  );
  const arrivals = events.filter(({ arrival }) => arrival).length;
  const sql = "UPDATE event_set SET count = count + ?, sum = ?, arrivals = arrivals + ?";
  db.run(sql, events.length, sum, arrivals);
}

export function eventSet(db: Database): { eventCount: number; eventSetHash: string } {
  const { count, sum } = totals(db);
  return { eventCount: count, eventSetHash: eventSetHash(sum) };
}

/** The set with the position that it stands at, in one statement so that no writer comes between. */
export function foldedSet(db: Database): { position: number; eventSetHash: string } {
  const sql = "SELECT sum, position FROM event_set, view_cursors WHERE name = ?";
  const row = db.get<{ sum: string; position: number }>(sql, eventsView.name);
  return { position: row?.position ?? 0, eventSetHash: eventSetHash(row?.sum ?? EMPTY_SET) };
}

function totals(db: Database) {
  const row = db.get<{ count: number; sum: string }>("SELECT count, sum FROM event_set");
  return row ?? { count: 0, sum: EMPTY_SET };
}

/** `clauses` is the SQL after `FROM events`. */
export function selectEvents<Payload = unknown>(
  db: Database,
  clauses: string,
  ...values: SqlValue[]
) {
  const columns = "position, id, type, subject, actor, occurred_at AS occurredAt, payload";
  const rows = db.all<PlacedEvent<string>>(`SELECT ${columns} FROM events ${clauses}`, ...values);
  try {
    // The driver's rows are slow to spread.
    return rows.map(
      ({ position, id, type, subject, actor, occurredAt, payload }): PlacedEvent<Payload> => {
        return { position, id, type, subject, actor, occurredAt, payload: JSON.parse(payload) };
      },
    );
  } catch (error) {
    db.seemsDamaged = true;
    throw error;
  }
}

export function eventById<Payload = unknown>(db: Database, id: string) {
  return selectEvents<Payload>(db, "WHERE id = ?", id)[0];
}

/** A subject's events of one type that count, in the order that they arrived here. */
export function eventsOf<Payload>(
  db: Database,
  subject: string,
  { type }: { type: string; payload: { parse(value: unknown): Payload } },
) {
  return selectEvents<Payload>(
    db,
    "WHERE subject = ? AND type = ? AND counts ORDER BY position",
    subject,
    type,
  );
}

export function eventsAfter(
  db: Database,
  position: number,
  limit: number,
  types?: readonly string[],
) {
  const rest = "position > ? AND counts ORDER BY position LIMIT ?";
  if (!types) return selectEvents(db, `WHERE ${rest}`, position, limit);
  if (types.length === 0) return [];
  const ofTypes = `INDEXED BY events_by_type WHERE type IN (${types.map(() => "?").join()})`;
  return selectEvents(db, `${ofTypes} AND ${rest}`, ...types, position, limit);
}

/** `rows` is the SQL after `FROM`. */
export function countOf(db: Database, rows: string, ...values: SqlValue[]): number {
  return db.get<{ count: number }>(`SELECT count(*) AS count FROM ${rows}`, ...values)?.count ?? 0;
}
