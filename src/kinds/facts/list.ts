import * as z from "zod";
import { paged, pageSize } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { stateHeadsView } from "../records/heads-view.ts";
import { readEach } from "../records/read.ts";
import { describeFact, factSummary } from "./describe.ts";
import type { Fact } from "./retire.ts";
import { staleFacts } from "./stale.ts";
import { lastTold } from "./told-view.ts";

export const listedFact = factSummary.extend({
  lastTold: z.string().optional().describe("When context or a hook last gave it, if ever"),
  disputed: z.literal(true).optional().describe("Several versions compete"),
});
export type ListedFact = z.output<typeof listedFact>;

export const pageInput = z.object({
  limit: pageSize(100).describe("How many to list"),
  after: z.string().default("").describe("The `next` of the page before"),
});

export const listFacts = defineOperation({
  name: "fact.list",
  summary: "List the accepted facts that are in use",
  access: "read",
  input: pageInput,
  output: z.object({ facts: z.array(listedFact), next: z.string().nullable() }),
  async run({ workspace }, page) {
    const { facts, next } = await pageOfFacts(workspace, page);
    return { facts: await describeListed(workspace, facts), next };
  },
});

export async function pageOfFacts(
  workspace: Workspace,
  { limit, after }: z.output<typeof pageInput>,
) {
  const db = await workspace.db.including(stateHeadsView);
  const rows = db.all<{ id: string }>(
    `SELECT DISTINCT id FROM state_heads WHERE collection = 'memory' AND id > ?
     AND status NOT IN ('superseded', 'rejected') ORDER BY id LIMIT ?`,
    after,
    limit + 1,
  );
  const { page, next } = paged(
    rows.map(({ id }) => id),
    limit,
    (id) => id,
  );
  return { facts: await readEach(workspace, "memory", page), next };
}

export async function describeListed(workspace: Workspace, facts: Fact[]): Promise<ListedFact[]> {
  const ids = facts.map(({ id }) => id);
  const stale = await staleFacts(workspace, ids);
  const told = await lastTold(workspace, ids);
  return facts.map(({ id, value, heads }) => ({
    ...describeFact(value, stale),
    ...(told.has(id) && { lastTold: told.get(id) }),
    ...(heads.length > 1 && { disputed: true }),
  }));
}
