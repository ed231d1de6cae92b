import * as z from "zod";
import { eventSummary } from "../../evidence/stream/log.ts";
import { summarizeEvents } from "../../evidence/stream/summaries.ts";
import type { Decision } from "../../review/events.ts";
import { authored, authorship, paged, pageSize } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { addressOf, collection, type StateVersion } from "./collections.ts";
import { changedFields, fieldChange, valueOn } from "./compare.ts";
import { decisionBehind, journalOf, versionsBefore } from "./journal.ts";
import { findSubject } from "./read.ts";
import { type Fields, texts } from "./schema/fields.ts";
import { journalEntry } from "./schema/record.ts";
import { itemInput } from "./show.ts";

const version = authored.extend({
  how: z.enum(["accepted", "reverted", "imported", "removed", "resolved", "retired"]),
  parents: texts,
  proposalId: z.string().nullable(),
  decidedBy: z.string().nullable().describe("A person, or a policy"),
  changes: z.array(fieldChange),
  journal: z.array(journalEntry),
  evidence: z.array(eventSummary),
});

export const history = defineOperation({
  name: "state.history",
  summary: "Read a record's versions, newest first: what changed, why, and who decided",
  access: "read",
  input: itemInput.extend({
    limit: pageSize(20).describe("How many to list"),
    before: z.int().optional().describe("`next` from an earlier page"),
  }),
  output: z.object({
    id: z.string(),
    collection,
    versions: z.array(version),
    next: z.int().nullable(),
  }),
  async run({ workspace }, { id, collection, limit, before }) {
    const { db } = workspace;
    const subject = findSubject(db, id, collection);
    const found = versionsBefore(db, subject, limit + 1, before);
    const { page, next } = paged(found, limit, ({ position }) => position);
    const versions = await Promise.all(page.map((each) => describeVersion(workspace, each)));
    return { ...addressOf(subject), versions, next };
  },
});

async function describeVersion(workspace: Workspace, each: StateVersion) {
  const { db, ledger } = workspace;
  const { parents, content, judgment, evidence } = each.payload;
  const decision = decisionBehind(db, each);
  return {
    ...authorship(each),
    how: howOf(each, decision),
    parents,
    proposalId: decision?.subject ?? judgment?.proposal ?? null,
    decidedBy: decision?.actor ?? null,
    changes: changedFields({
      ...addressOf(each.subject),
      before: await valueOn(workspace, parents),
      after: await ledger.findJson<Fields>(content?.body),
    }),
    journal: (await journalOf(db, ledger, each)).map(({ entry }) => entry),
    evidence: await summarizeEvents(workspace, evidence),
  };
}

function howOf({ payload }: StateVersion, decision?: Decision): z.output<typeof version>["how"] {
  if (payload.judgment?.reverts) return "reverted";
  if (decision?.payload.value === "rejected") return "retired";
  if (payload.judgment) return "accepted";
  if (payload.parents.length > 1) return "resolved";
  return payload.content ? "imported" : "removed";
}
