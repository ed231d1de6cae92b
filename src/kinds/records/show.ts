import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { headsOf } from "../../review/versions.ts";
import type { TextRef } from "../../store/ledger/content.ts";
import { authored, authorship, idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { addressOf, collection, type StateContent } from "./collections.ts";
import { describeQueued, openTrigger } from "./commit/operations.ts";
import { openRollupsOf } from "./commit/queue.ts";
import { citedRef, describeRefs } from "./evidence.ts";
import { findSubject } from "./find.ts";
import { citedBy } from "./patch.ts";
import { headsAt } from "./point.ts";
import { stateProposalsView } from "./proposals-view.ts";
import { type Fields, fields, texts } from "./schema/fields.ts";
import { staleAmong, staleness } from "./staleness.ts";

const MOST_LISTED = 50;

export const itemInput = z.object({
  id: idInput,
  collection: collection.optional().describe("Needed only where two collections share the id"),
});

export const show = defineOperation({
  name: "state.show",
  summary: "Read a record as it stands, or as it stood at any earlier point",
  access: "read",
  input: itemInput.extend({
    at: z.string().trim().min(1).optional().describe("A version, an event, a day or a time"),
  }),
  output: z.object({
    id: z.string(),
    collection,
    state: fields,
    versionId: z.string(),
    version: authored,
    current: z.boolean(),
    heads: texts.describe("More than one compete"),
    stale: staleness,
    evidence: z.array(citedRef).describe("The latest that it cites, journal entries aside"),
    proposals: z.array(z.object({ id: z.string(), title: z.string() })).describe("Those that wait"),
    rollups: z.array(openTrigger),
  }),
  async run({ workspace }, { id, collection, at }) {
    const { db } = workspace;
    const subject = findSubject(db, id, collection);
    const stale = await staleAmong(workspace, [subject]);
    const now = headsOf<StateContent>(db, subject);
    const heads = at ? await headsAt(workspace, subject, at) : now;
    const version = heads.findLast(({ payload }) => payload.content);
    if (!version?.payload.content) {
      const why = at ? `did not exist at ${at}` : "is no longer in use";
      return fail(
        "NOT_FOUND",
        `${id} ${why}.`,
        `\`countersign state history ${id}\` lists its versions.`,
      );
    }
    const state = await workspace.ledger.json<Fields>(version.payload.content.body);
    const refs = citedBy(state);
    return {
      ...addressOf(subject),
      state,
      versionId: version.id,
      version: authorship(version),
      current: now.some((head) => head.id === version.id),
      heads: heads.map((head) => head.id),
      stale: stale.get(subject) ?? null,
      evidence: await describeRefs(workspace, refs.slice(-MOST_LISTED), version),
      proposals: await waitingOn(workspace, subject),
      rollups: await describeQueued(
        workspace,
        (await openRollupsOf(workspace, subject)).slice(0, MOST_LISTED),
      ),
    };
  },
});

async function waitingOn({ db, ledger }: Workspace, subject: string) {
  const rows = (await db.including(stateProposalsView)).all<{ id: string; title: TextRef }>(
    "SELECT proposal AS id, title FROM state_proposals WHERE subject = ? ORDER BY position LIMIT ?",
    subject,
    MOST_LISTED,
  );
  return Promise.all(rows.map(async ({ id, title }) => ({ id, title: await ledger.text(title) })));
}
