import * as z from "zod";
import { limits } from "../base/limits.ts";
import type { Ledger } from "../store/ledger/ledger.ts";
import type { View } from "../store/views/view.ts";
import { openDraft } from "../store/workspace/watcher.ts";
import type { DraftRevision, Workspace } from "../store/workspace/workspace.ts";
import { type Revision, revisionProposed } from "./events.ts";
import { status } from "./schema.ts";

const text = z.string().max(limits.queryCharacters).optional();

export const inboxFilter = z.object({
  words: text.describe("Each must be in the title, id, author or branch"),
  agent: text.describe("The author, such as builder or agent:builder"),
  branch: text.describe("The branch that it comes from"),
  status: status.optional().describe("Lists from every proposal, newest first"),
});

const folded = (words = "") => words.normalize("NFKC").trim().toLowerCase();

/** What a row of the inbox shows, as the filter compares it. */
async function labelsOf(ledger: Ledger, { actor, payload }: Revision) {
  const labels = [actor, await ledger.text(payload.title), await ledger.text(payload.origin)];
  return labels.map((label) => folded(label ?? ""));
}

/** Only a filtered inbox waits for this view. */
export const revisionLabelsView: View = {
  name: "revision_labels",
  version: 1,
  types: [revisionProposed.type],
  readsContent: true,
  tables: {
    revision_labels:
      "CREATE TABLE revision_labels (position INTEGER PRIMARY KEY, author TEXT, title TEXT, origin TEXT)",
  },
  async fold(events, ledger) {
    const rows = await Promise.all(
      events.map(async (event) => [event.position, ...(await labelsOf(ledger, event as Revision))]),
    );
    return (db) => {
      for (const row of rows) db.run("INSERT INTO revision_labels VALUES (?, ?, ?, ?)", ...row);
    };
  },
};

// The origin of code is "<branch> in <folder>", and no branch has a space in it.
const MATCHING = `
  SELECT id FROM (
    SELECT id, status, author, title, origin FROM proposals JOIN revision_labels USING (position)
    UNION ALL SELECT value ->> 0, 'open', value ->> 1, value ->> 2, value ->> 3 FROM json_each(?1)
  ) AS listed
  WHERE ?2 IN ('', author, substr(author, instr(author, ':') + 1))
    AND (?3 = '' OR instr(origin || ' ', ?3 || ' ') = 1)
    AND (?4 IN ('', status) OR (?4 = 'accepted' AND status = 'accepted_with_follow_up'))
    AND NOT EXISTS (
      SELECT 1 FROM json_each(?5)
      WHERE instr(listed.id, value) != 1 AND NOT instr(concat_ws(' ', title, author, origin), value)
    )`;

/** The ids of the proposals that pass the filter, or nothing where it is empty. */
export async function filteredIds(
  workspace: Workspace,
  drafts: DraftRevision[],
  filter: z.output<typeof inboxFilter>,
): Promise<string[] | undefined> {
  if (!Object.values(filter).some(folded)) return undefined;
  const drafted = drafts.map(async (draft) => {
    const revision = (await openDraft(workspace, draft)) as Revision | undefined;
    return revision ? [[draft.proposalId, ...(await labelsOf(workspace.ledger, revision))]] : [];
  });
  const draftRows = JSON.stringify((await Promise.all(drafted)).flat());
  const db = await workspace.db.including(revisionLabelsView);
  const exact = [filter.agent, filter.branch, filter.status].map(folded);
  const words = JSON.stringify(folded(filter.words).match(/\S+/g) ?? []);
  return db.all<{ id: string }>(MATCHING, draftRows, ...exact, words).map(({ id }) => id);
}
