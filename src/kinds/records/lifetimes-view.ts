import { versionRecorded } from "../../review/versions.ts";
import type { View } from "../../store/views/view.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import { STATE } from "./collections.ts";

const NEVER = Number.MAX_SAFE_INTEGER;

/** From when and until when each version was a head, by position and by time. */
export const lifetimesView: View = {
  name: "state_lifetimes",
  version: 1,
  types: [versionRecorded.type],
  tables: {
    state_lifetimes: `
      CREATE TABLE state_lifetimes (
        subject TEXT, version TEXT, position INTEGER, time INTEGER,
        until_position INTEGER DEFAULT ${NEVER}, until_time INTEGER DEFAULT ${NEVER},
        PRIMARY KEY (subject, version)
      ) WITHOUT ROWID`,
  },
  fold: (facts) => (db) => {
    for (const fact of facts) {
      if (!isOfType(fact, versionRecorded) || fact.payload.kind !== STATE) continue;
      const moment = [fact.position, Date.parse(fact.occurredAt)];
      // A version may arrive after the one that replaces it, so either starts the row.
      db.run(
        `INSERT INTO state_lifetimes (subject, version, position, time) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT DO UPDATE SET position = ?3, time = ?4`,
        fact.subject,
        fact.id,
        ...moment,
      );
      for (const parent of fact.payload.parents) {
        db.run(
          `INSERT INTO state_lifetimes VALUES (?1, ?2, NULL, NULL, ?3, ?4) ON CONFLICT DO UPDATE
           SET until_position = min(until_position, ?3), until_time = min(until_time, ?4)`,
          fact.subject,
          parent,
          ...moment,
        );
      }
    }
  },
};
