import type { HeldEvent } from "../../../store/ledger/held.ts";
import type { Watcher, Workspace } from "../../../store/workspace/workspace.ts";
import { STATE } from "../../records/collections.ts";
import { OFFERER, remarksView } from "./remarks-view.ts";

/** Offers as a rule, once, what people have said on several proposals. */
export const commentWatcher: Watcher = {
  actor: OFFERER,
  async drafts(workspace, idPrefix = "") {
    return (await currentOffers(workspace))
      .map((held, order) => ({
        proposalId: held.event.subject,
        revisionId: held.event.id,
        kind: STATE,
        order: workspace.db.position + 1 + order,
        load: async () => held,
      }))
      .filter(
        (each) => each.proposalId.startsWith(idPrefix) || each.revisionId.startsWith(idPrefix),
      );
  },
};

/** Every inbox pays for this, so comments are compared only after a new comment or fact. */
async function currentOffers(workspace: Workspace): Promise<HeldEvent[]> {
  const db = await workspace.db.including(remarksView);
  const state = db.get<{ position: number; drafts: string | null }>(
    `SELECT position, (SELECT drafts FROM rule_offers WHERE touched = position) AS drafts
     FROM remarks_touched WHERE EXISTS (SELECT 1 FROM remarks)`,
  );
  if (!state || state.drafts) return JSON.parse(state?.drafts ?? "[]");
  const drafts = await (await import("./repeated.ts")).draftOffers(workspace);
  const sql = "REPLACE INTO rule_offers VALUES (1, ?, ?)";
  await db.transaction(() => db.run(sql, state.position, JSON.stringify(drafts)));
  return drafts;
}
