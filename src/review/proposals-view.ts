import type { CoreView } from "../store/views/view.ts";
import { loadReview, SETTLING_TYPES } from "./load.ts";
import { isFinished, waitsForPerson } from "./settle.ts";
import { versionsView } from "./versions.ts";

/** One row for each proposal, recomputed whole when an event that bears on its status arrives. */
export const proposalsView: CoreView = {
  name: "proposals",
  version: 2,
  types: SETTLING_TYPES,
  tables: {
    proposals: `
      CREATE TABLE proposals (
        id TEXT PRIMARY KEY, kind TEXT, status TEXT, waiting INTEGER, finished INTEGER,
        actor TEXT, lane TEXT, object_id TEXT, asking INTEGER, position INTEGER
      );
      CREATE INDEX proposals_by_position ON proposals (position);
      CREATE INDEX proposals_waiting ON proposals (position) WHERE waiting;
      CREATE INDEX proposals_asking ON proposals (position) WHERE asking;
      CREATE INDEX proposals_disputed ON proposals (id) WHERE status = 'ambiguous';
      CREATE INDEX proposals_by_lane ON proposals (lane, position) WHERE NOT finished;
      CREATE INDEX proposals_by_object ON proposals (object_id)`,
  },
  hashed: ["SELECT id, kind, status, waiting FROM proposals ORDER BY id"],
  fold: (events) => (db) => {
    for (const id of new Set(events.map(({ subject }) => subject))) {
      const review = loadReview(db, id);
      if (!review) continue;
      const { status, latest } = review;
      db.run(
        "REPLACE INTO proposals SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, position FROM events WHERE id = ?",
        id,
        latest.payload.kind,
        status,
        Number(waitsForPerson(review)),
        Number(isFinished(status)),
        latest.actor,
        latest.payload.lane ?? null,
        latest.payload.objectId,
        Number(
          waitsForPerson(review) && review.openQuestions.some(({ payload }) => payload.blocking),
        ),
        latest.id,
      );
    }
  },
};

/** The views that every snapshot has. */
export const coreViews = [proposalsView, versionsView];
