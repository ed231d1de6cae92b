import type { View } from "../store/views/view.ts";
import { isOfType } from "../store/workspace/feature.ts";
import { runStarted } from "./events.ts";

/** The runs on each document or record. */
export const runsView: View = {
  name: "runs",
  version: 1,
  types: [runStarted.type],
  tables: {
    runs: "CREATE TABLE runs (about TEXT, position INTEGER, PRIMARY KEY (about, position)) WITHOUT ROWID",
  },
  fold: (events) => (db) => {
    for (const event of events) {
      if (isOfType(event, runStarted) && event.payload.about)
        db.run("INSERT INTO runs VALUES (?, ?)", event.payload.about, event.position);
    }
  },
};
