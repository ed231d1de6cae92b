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
  fold: (events) => (db) => {
    for (const event of events) {
      if (!isOfType(event, versionRecorded) || event.payload.kind !== STATE) continue;
      const moment = [event.position, Date.parse(event.occurredAt)];
      // A version may arrive after the one that replaces it, so either starts the row.
      db.run(
        `INSERT INTO state_lifetimes (subject, version, position, time) VALUES (?1, ?2, ?3, ?4)
         ON CONFLICT DO UPDATE SET position = ?3, time = ?4`,
        event.subject,
        event.id,
        ...moment,
      );
      for (const parent of event.payload.parents) {
        db.run(
          `INSERT INTO state_lifetimes VALUES (?1, ?2, NULL, NULL, ?3, ?4) ON CONFLICT DO UPDATE
           SET until_position = min(until_position, ?3), until_time = min(until_time, ?4)`,
          event.subject,
          parent,
          ...moment,
        );
      }
    }
  },
};
