import { loadReview, SETTLING_TYPES } from "../../review/load.ts";
import { waitsForPerson } from "../../review/settle.ts";
import type { View } from "../../store/views/view.ts";
import { STATE } from "./collections.ts";

/** The proposals that wait on each subject. Decided ones leave, so a long history costs nothing. */
export const stateProposalsView: View = {
  name: "state_proposals",
  version: 1,
  types: SETTLING_TYPES,
  tables: {
    state_proposals: `
      CREATE TABLE state_proposals (
        subject TEXT, position INTEGER, proposal TEXT, title TEXT, PRIMARY KEY (subject, position)
      ) WITHOUT ROWID;
      CREATE INDEX state_proposals_by_proposal ON state_proposals (proposal)`,
  },
  hashed: ["SELECT subject, proposal FROM state_proposals ORDER BY subject, proposal"],
  fold: (events) => (db) => {
    for (const id of new Set(events.map(({ subject }) => subject))) {
      db.run("DELETE FROM state_proposals WHERE proposal = ?", id);
      const review = loadReview(db, id);
      if (review?.latest.payload.kind !== STATE || !waitsForPerson(review)) continue;
      const { latest, heads } = review;
      const sql = "REPLACE INTO state_proposals SELECT ?, position, ?, ? FROM events WHERE id = ?";
      for (const { subject } of heads.flatMap(({ payload }) => payload.bases ?? [])) {
        db.run(sql, subject, id, latest.payload.title, latest.id);
      }
    }
  },
};
