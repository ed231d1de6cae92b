import type { View } from "../../../store/views/view.ts";
import { isOfType } from "../../../store/workspace/feature.ts";
import { outputCommitted, rollupRequested } from "./events.ts";

/** Which triggers have been reviewed, and which rollups are still open. */
export const commitsView: View = {
  name: "commits",
  version: 1,
  types: [outputCommitted.type, rollupRequested.type],
  tables: {
    commits: `
      CREATE TABLE commits (id TEXT PRIMARY KEY, trigger_event TEXT, trial INTEGER) WITHOUT ROWID;
      CREATE INDEX commits_by_trigger ON commits (trigger_event, trial)`,
    open_rollups: `
      CREATE TABLE open_rollups (id TEXT PRIMARY KEY, position INTEGER, record TEXT, proposal TEXT);
      CREATE INDEX open_rollups_by_record ON open_rollups (record)`,
  },
  hashed: ["SELECT * FROM commits ORDER BY id", "SELECT id FROM open_rollups ORDER BY id"],
  fold: (events) => (db) => {
    for (const event of events) {
      const { id, position } = event;
      if (isOfType(event, outputCommitted)) {
        const { trigger = null, trial = false } = event.payload;
        db.run("INSERT INTO commits VALUES (?, ?, ?)", id, trigger, Number(trial));
        if (!trial) db.run("DELETE FROM open_rollups WHERE id = ?", trigger);
      } else if (isOfType(event, rollupRequested)) {
        db.run(
          `INSERT INTO open_rollups SELECT ?1, ?2, ?3, ?4
           WHERE NOT EXISTS (SELECT 1 FROM commits WHERE trigger_event = ?1 AND NOT trial)`,
          id,
          position,
          event.payload.record,
          event.payload.proposal ?? null,
        );
      }
    }
  },
};
