import { revisionProposed } from "../../review/events.ts";
import { loadReview } from "../../review/load.ts";
import type { Review } from "../../review/settle.ts";
import type { View } from "../../store/views/view.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { DOCUMENT, documentChange } from "./schema.ts";

export const documentProposalsView: View = {
  name: "document_proposals",
  version: 1,
  types: [revisionProposed.type],
  tables: {
    document_proposals: `
      CREATE TABLE document_proposals (document TEXT, proposal TEXT, UNIQUE (document, proposal))`,
  },
  hashed: ["SELECT document, proposal FROM document_proposals ORDER BY document, proposal"],
  fold: (events) => (db) => {
    for (const event of events) {
      if (!isOfType(event, revisionProposed) || event.payload.kind !== DOCUMENT) continue;
      const document = documentChange.safeParse(event.payload.change).data?.document;
      if (!document) continue;
      db.run("INSERT OR IGNORE INTO document_proposals VALUES (?, ?)", document, event.subject);
    }
  },
};

/** Oldest first. */
export async function proposalsOn({ db }: Workspace, documentId: string): Promise<Review[]> {
  await db.including(documentProposalsView);
  const sql = "SELECT proposal FROM document_proposals WHERE document = ? ORDER BY rowid";
  return db
    .all<{ proposal: string }>(sql, documentId)
    .flatMap(({ proposal }) => loadReview(db, proposal) ?? []);
}
