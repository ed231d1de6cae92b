import { fileObserved } from "../kinds/documents/observe.ts";
import type { View } from "../store/views/view.ts";
import { isOfType } from "../store/workspace/feature.ts";

/** The observations that no other follows, so that a pull need not read a folder's whole history. */
export const lastObservedView: View = {
  name: "last_observed",
  version: 1,
  types: [fileObserved.type],
  tables: {
    last_observed: `
      CREATE TABLE last_observed (id TEXT PRIMARY KEY, actor TEXT, position INTEGER) WITHOUT ROWID;
      CREATE INDEX last_observed_by_actor ON last_observed (actor, position) WHERE actor NOTNULL`,
  },
  fold: (events) => (db) => {
    for (const event of events) {
      if (!isOfType(event, fileObserved)) continue;
      const { id, actor, position, payload } = event;
      db.run("INSERT OR IGNORE INTO last_observed VALUES (?, ?, ?)", id, actor, position);
      // One that is followed keeps an empty row, since it may arrive after its follower.
      for (const followed of payload.follows) {
        db.run("REPLACE INTO last_observed (id) VALUES (?)", followed);
      }
    }
  },
};
