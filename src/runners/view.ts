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
  fold: (facts) => (db) => {
    for (const fact of facts) {
      if (isOfType(fact, runStarted) && fact.payload.about)
        db.run("INSERT INTO runs VALUES (?, ?)", fact.payload.about, fact.position);
    }
  },
};
