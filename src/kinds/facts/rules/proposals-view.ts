import { revisionProposed } from "../../../review/events.ts";
import { loadReview } from "../../../review/load.ts";
import type { Review } from "../../../review/settle.ts";
import type { View } from "../../../store/views/view.ts";
import { isOfType } from "../../../store/workspace/feature.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { FACT_PREFIX, WATCHER } from "../watched-view.ts";

export const factProposalsView: View = {
  name: "fact_proposals",
  version: 1,
  types: [revisionProposed.type],
  tables: {
    fact_proposals: `CREATE TABLE fact_proposals (
      subject TEXT, position INTEGER, proposal TEXT, PRIMARY KEY (subject, position)
    ) WITHOUT ROWID`,
  },
  fold: (events) => (db) => {
    for (const event of events) {
      if (!isOfType(event, revisionProposed) || event.actor === WATCHER) continue;
      // Further facts in a change are those that it replaces.
      const fact = event.payload.bases?.find(({ subject }) => subject.startsWith(FACT_PREFIX));
      const sql = "INSERT INTO fact_proposals VALUES (?, ?, ?)";
      if (fact) db.run(sql, fact.subject, event.position, event.subject);
    }
  },
};

/** The last proposal of a fact, whoever made it and whatever became of it. */
export async function lastProposalOf(
  workspace: Workspace,
  id: string,
): Promise<Review | undefined> {
  const db = await workspace.db.including(factProposalsView);
  const sql = "SELECT proposal FROM fact_proposals WHERE subject = ? ORDER BY position DESC";
  const row = db.get<{ proposal: string }>(sql, FACT_PREFIX + id);
  return row && loadReview(db, row.proposal);
}
