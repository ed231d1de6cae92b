import { sha256 } from "../../base/hash.ts";
import type { LedgerEvent } from "../../store/ledger/event.ts";
import type { Database, PlacedEvent, View } from "../../store/views/view.ts";
import { foldEach } from "../../store/workspace/feature.ts";
import { type Observed, sourceObserved } from "./observation.ts";
import { type DuplicateReason, isBelow, type WatermarkStatus } from "./schema.ts";

/**
 * What is a duplicate, and what is late, follows from the order of the log. Racing writers
 * therefore agree without locking each other out, and none of this enters the view hash.
 *
 * Most of a large ledger passes through here, and a digest lands on any page of its index. So
 * digests are kept as bytes, each in one index, and a field's transitions lie together.
 */
export const sourceEventsView: View = {
  name: "source_events",
  version: 2,
  foldSize: 5_000,
  tables: {
    source_events: `
      CREATE TABLE source_events (
        position INTEGER PRIMARY KEY, original INTEGER, reason TEXT,
        actor TEXT, scale TEXT, highest TEXT, watermark_status TEXT
      );
      CREATE INDEX source_events_by_scale ON source_events (actor, scale) WHERE scale IS NOT NULL`,
    source_marks:
      "CREATE TABLE source_marks (mark BLOB PRIMARY KEY, position INTEGER) WITHOUT ROWID",
    source_transitions: `
      CREATE TABLE source_transitions (
        field BLOB, duplicate INTEGER, occurred INTEGER, position INTEGER, transition BLOB,
        PRIMARY KEY (field, duplicate, occurred, position)
      ) WITHOUT ROWID`,
    source_refs: `
      CREATE TABLE source_refs (ref BLOB, position INTEGER, PRIMARY KEY (ref, position))
      WITHOUT ROWID`,
  },
  ...foldEach(sourceObserved, insert),
};

function insert(db: Database, event: PlacedEvent<Observed>): void {
  const { position, actor, payload } = event;
  const duplicate =
    (claimMarks(db, event) ? undefined : byMark(db, event, position - 1)) ??
    byTransition(db, event, position) ??
    underTheSameId(db, event);
  const { status, highest = null } = placeWatermark(db, event, position);
  db.run(
    "INSERT INTO source_events VALUES (?, ?, ?, ?, ?, ?, ?)",
    position,
    duplicate?.original ?? position,
    duplicate?.reason ?? null,
    actor,
    payload.watermark?.scale ?? null,
    highest,
    status,
  );
  for (const ref of payload.sourceRefs) {
    db.run("INSERT OR IGNORE INTO source_refs VALUES (unhex(?), ?)", ref, position);
  }
  if (payload.transition) {
    db.run(
      "INSERT INTO source_transitions VALUES (unhex(?), ?, ?, ?, unhex(?))",
      payload.transition.field,
      Number(duplicate !== undefined),
      Date.parse(event.occurredAt),
      position,
      payload.transition.values,
    );
  }
}

/** Whether all of them were new. Each digest points to the first event that had it. */
function claimMarks(db: Database, event: PlacedEvent<Observed>): boolean {
  const marks = marksOf(event).flatMap(([, mark]) => mark ?? []);
  const rows = marks.map((_, index) => `(unhex(?${index + 2}), ?1)`);
  const sql = `INSERT OR IGNORE INTO source_marks VALUES ${rows.join()}`;
  return db.run(sql, event.position, ...marks).changes === marks.length;
}

/** Only another replica can bring a second event under one id. The id still has one trigger. */
function underTheSameId(db: Database, { subject, type, position }: PlacedEvent) {
  const sql = "SELECT position FROM events WHERE subject = ? AND type = ? AND position < ?";
  return repeatOf(db, db.get(sql, subject, type, position), "source_event_id");
}

/** Duplicate and watermark checks compare it only with the source events up to a given position. */

export type Delivery = Omit<LedgerEvent<Observed>, "id">;

export interface Duplicate {
  /** The position of the first event of its kind, never that of another duplicate. */
  original: number;
  reason: DuplicateReason;
}

function marksOf({ actor, payload }: Delivery): [DuplicateReason, string | undefined][] {
  return [
    // Two systems may use the same key, and the stored digest does not tell them apart.
    ["idempotency_key", sha256(actor + payload.idempotencyKey).slice(0, 32)],
    ["source_event_id", payload.sourceEventId],
    ["semantic_fingerprint", payload.fingerprint],
  ];
}

export function findDuplicate(db: Database, given: Delivery, upTo: number): Duplicate | undefined {
  return byMark(db, given, upTo) ?? byTransition(db, given, upTo);
}

function byMark(db: Database, given: Delivery, upTo: number): Duplicate | undefined {
  const sql = "SELECT position FROM source_marks WHERE mark = unhex(?) AND position <= ?";
  for (const [reason, mark] of marksOf(given)) {
    const duplicate = mark && repeatOf(db, db.get(sql, mark, upTo), reason);
    if (duplicate) return duplicate;
  }
  return undefined;
}

type Change = { occurred: number; position: number; isEqual?: number };
const EDGE = Number.MAX_SAFE_INTEGER;

const nearest = (side: string) =>
  `SELECT occurred, position, transition = unhex(?2) AS isEqual FROM source_transitions
   WHERE field = unhex(?1) AND duplicate = 0 AND +position <= ?3 AND ${side} LIMIT 1`;
const BEFORE = nearest("occurred <= ?4 ORDER BY occurred DESC, position DESC");
const AFTER = nearest("occurred > ?4 ORDER BY occurred, position");
const DUPLICATE_BETWEEN = `
  SELECT position FROM source_transitions
  WHERE field = unhex(?1) AND duplicate = 1 AND transition = unhex(?2) AND +position <= ?3
    AND (occurred, position) > (?4, ?5) AND (occurred, position) < (?6, ?7)
  ORDER BY occurred, position LIMIT 1`;

/** A field can go back to an earlier value, so only its nearest change on either side is compared. */
function byTransition(db: Database, { payload, occurredAt }: Delivery, upTo: number) {
  if (!payload.transition) return undefined;
  const { field, values } = payload.transition;
  const find = (sql: string, ...more: number[]) =>
    db.get<Change>(sql, field, values, upTo, ...more);
  const occurred = Date.parse(occurredAt);
  const before = find(BEFORE, occurred) ?? { occurred: -EDGE, position: 0 };
  if (before.isEqual) return repeatOf(db, before, "field_transition");
  const after = find(AFTER, occurred) ?? { occurred: EDGE, position: 0 };
  const between = find(
    DUPLICATE_BETWEEN,
    before.occurred,
    before.position,
    after.occurred,
    after.position,
  );
  return repeatOf(db, between ?? (after.isEqual ? after : undefined), "field_transition");
}

/** The verdict on an event that matches an earlier one, if there is one. */
function repeatOf(
  db: Database,
  earlier: { position: number } | undefined,
  reason: DuplicateReason,
): Duplicate | undefined {
  const sql = "SELECT original FROM source_events WHERE position = ?";
  const row = earlier && db.get<{ original: number }>(sql, earlier.position);
  return row && { original: row.original, reason };
}

/** Also gives the system's highest watermark on this scale, once this one is counted. */
export function placeWatermark(
  db: Database,
  { actor, payload }: Delivery,
  upTo: number,
): { status: WatermarkStatus; highest?: string } {
  const { scale = null, value } = payload.watermark ?? {};
  if (value === undefined) return { status: "unknown" };
  const latest = (on: string | null) =>
    db.get<{ highest: string }>(
      `SELECT highest FROM source_events WHERE actor = ? AND scale = ? AND position <= ?
       ORDER BY position DESC LIMIT 1`,
      actor,
      on,
      upTo,
    );
  const { highest } = latest(scale) ?? {};
  if (highest === undefined) {
    const isMixed = ["number", "instant", "opaque"].some(latest);
    return { status: isMixed ? "unknown" : "in_order", highest: value };
  }
  return isBelow(value, highest)
    ? { status: "out_of_order", highest }
    : { status: "in_order", highest: value };
}
