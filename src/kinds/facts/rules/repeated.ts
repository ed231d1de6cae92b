import type { HeldEvent } from "../../../store/ledger/held.ts";
import { wordsIn } from "../../../store/views/words.ts";
import { dryRun } from "../../../store/workspace/action.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { Draft } from "../../records/draft.ts";
import { asTitle, recordDraft } from "../../records/propose.ts";
import { readCurrent } from "../../records/read.ts";
import type { MemoryEntry } from "../../records/schema/memory.ts";
import { commentsAmong } from "../describe.ts";
import { duplicatesOf, likeness, MUCH_THE_SAME, meaningOf } from "../similar.ts";
import { newFact } from "../wording.ts";
import { lastProposalOf } from "./proposals-view.ts";
import { OFFERER } from "./remarks-view.ts";

const LEAST = { proposals: 3, words: 2 };
const MOST = { compared: 500, cited: 5, offers: 5 };
/** What is said in every review, and asks for nothing in particular. */
const SMALL_TALK = new Set(
  wordsIn(`please thanks thank lgtm nit nice good great fine ok okay look catch work job done same
    here above below see again fix change comment maybe think`),
);

interface Remark {
  id: string;
  proposal: string;
  body: string;
  offered: number;
  meaning: Set<string>;
}

/** Those that were offered stay among the compared, so that they are not offered again. */
const RECENT = `
  SELECT id, proposal, coalesce(corrected.body, remarks.body) AS body,
    id IN (SELECT id FROM remarks_offered) AS offered
  FROM remarks LEFT JOIN remark_corrections AS corrected USING (id)
  WHERE position IN (
    SELECT * FROM (SELECT position FROM remarks ORDER BY position DESC LIMIT ?1)
    UNION SELECT * FROM (
      SELECT position FROM remarks_offered AS it CROSS JOIN remarks USING (id)
      ORDER BY it.rowid DESC LIMIT ?1))
  ORDER BY position`;

/** `workspace.db` needs `remarksView`. */
export async function draftOffers(workspace: Workspace): Promise<HeldEvent[]> {
  const remarks = workspace.db
    .all<Omit<Remark, "meaning">>(RECENT, MOST.compared)
    .map((row) => ({ ...row, meaning: meaningOf(row.body, SMALL_TALK) }))
    .filter(({ meaning }) => meaning.size >= LEAST.words);
  const drafts: HeldEvent[] = [];
  for (const group of grouped(remarks)) {
    const cited = group
      .filter((each) => group.find(({ proposal }) => proposal === each.proposal) === each)
      .slice(0, MOST.cited);
    if (cited.length < LEAST.proposals || group.some(({ offered }) => offered)) continue;
    const memory = await ruleFrom(workspace, cited);
    const draft = (await isKnown(workspace, memory))
      ? undefined
      : await draftOffer(workspace, memory);
    if (draft && drafts.push(draft) === MOST.offers) break;
  }
  return drafts;
}

function grouped(remarks: Remark[]): Remark[][] {
  const groups: Remark[][] = [];
  for (const remark of remarks) {
    const isAlike = ({ meaning }: Remark) => likeness(meaning, remark.meaning) >= MUCH_THE_SAME;
    const group = groups.find((members) => members.some(isAlike));
    if (group) group.push(remark);
    else groups.push([remark]);
  }
  return groups;
}

/** In the words that are most like the others. The code is not quoted, since it was meant to change. */
async function ruleFrom(workspace: Workspace, remarks: Remark[]): Promise<MemoryEntry> {
  const typicality = ({ meaning }: Remark) =>
    remarks.reduce((sum, other) => sum + likeness(meaning, other.meaning), 0);
  const { body } = remarks.reduce((best, each) =>
    typicality(each) > typicality(best) ? each : best,
  );
  const ids = remarks.map(({ id }) => id);
  const comments = await commentsAmong(workspace, ids);
  return {
    ...newFact(body, OFFERER),
    memory_type: "lesson",
    evidence_refs: ids,
    citations: comments.flatMap(({ path, lines }) =>
      path ? { path, ...(lines && { lines }) } : [],
    ),
    created_at: comments.at(-1)?.occurredAt ?? "",
  };
}

async function isKnown(workspace: Workspace, memory: MemoryEntry): Promise<boolean> {
  return Boolean(
    (await readCurrent(workspace, "memory", memory.id)) ??
      (await lastProposalOf(workspace, memory.id)) ??
      (await duplicatesOf(workspace, memory))[0],
  );
}

/** Any process that finds the same comments drafts the same event, so each knows the other's ids. */
function draftOffer(workspace: Workspace, memory: MemoryEntry) {
  return dryRun(
    { workspace, actor: OFFERER, requestId: JSON.stringify(memory) },
    async (action) => {
      const draft = new Draft(action);
      await draft.add({ type: "memory", memory });
      // No policy is asked: only a person turns their comments into a rule.
      const verdict = { refused: [], waiting: [], governedBy: [] };
      return recordDraft(action, draft, verdict, {
        title: asTitle(`Make it a rule? ${memory.summary}`),
        description: `Much the same was said on ${memory.evidence_refs.length} proposals. Accept it, and agents are told beforehand. It is offered only once.`,
        evidence: memory.evidence_refs,
        new: true,
      });
    },
  );
}
