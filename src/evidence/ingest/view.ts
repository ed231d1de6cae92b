import type { Database, PlacedEvent, View } from "../../store/views/view.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import { type Observed, sourceObserved } from "./observation.ts";
import { byMark, byTransition, marksOf, placeWatermark, repeatOf } from "./verdicts.ts";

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
  types: [sourceObserved.type],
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
  fold: (events) => (db) => {
    for (const event of events) if (isOfType(event, sourceObserved)) insert(db, event);
  },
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

/** Whether all of them were new. A mark stays with the first event that had it. */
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
