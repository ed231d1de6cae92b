import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { loadReview } from "../../review/load.ts";
import { asAuthorOf, requireRefreshable, settledDescription } from "../../review/revise.ts";
import { requireHeads } from "../../review/versions.ts";
import { act } from "../../store/workspace/action.ts";
import { idInput, titleInput } from "../../store/workspace/fields.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { baseOf } from "./kind.ts";
import { findDocument } from "./load.ts";
import { mergedText, mergeTexts, mergeVersions, settleText, sideOf } from "./merge.ts";
import { describeEdit, findDocumentProposal, proposeDocument, proposeText } from "./propose.ts";
import { bodyInput } from "./schema.ts";

export const previewMerge = defineOperation({
  name: "doc.merge",
  summary: "Read the merge of two competing heads, or of a proposal with the head",
  access: "read",
  input: z.object({ id: idInput.describe("A document, or a proposal on one") }),
  output: mergedText.extend({
    documentId: z.string(),
    base: z.string().describe("The head that is merged into"),
    joins: z.string().describe("The other head, or the proposal's revision"),
    proposalId: z.string().nullable(),
  }),
  async run({ workspace }, { id }) {
    const { db } = workspace;
    if (loadReview(db, lookUp(db, id).subject)) {
      const { review, revision, head, merged } = await mergeProposal(workspace, id);
      const ids = { documentId: head.subject, base: head.id, joins: revision.id };
      return { ...merged, ...ids, proposalId: review.id };
    }
    const { document, version } = findDocument(workspace, id);
    const other = document.heads.find((head) => head.id !== version.id);
    if (!other || document.heads.length === 1) {
      const message = `No versions of ${shortId(document.id)} compete.`;
      fail("INVALID_INPUT", message, "Nothing needs merging.");
    }
    const ids = { documentId: document.id, base: version.id, joins: other.id, proposalId: null };
    return { ...(await mergeVersions(workspace, version, other)), ...ids };
  },
});

export const refreshProposal = defineOperation({
  name: "doc.refresh",
  summary: "Merge an overtaken proposal with the document's head, as a new revision",
  access: "write",
  input: z.object({
    proposal: idInput,
    base: idInput.optional().describe("The head that `body` was merged with"),
    body: bodyInput.optional().describe("The merged body, where lines collide"),
    title: titleInput.optional().describe("The title, where two collide"),
  }),
  output: proposeDocument.output,
  async run(call, { proposal, base, ...given }) {
    const { workspace } = call;
    if (given.body !== undefined && !base)
      fail("INVALID_INPUT", "A merged body needs its base.", "Give --base the head that it holds.");
    const outcome = await act(call, async (action) => {
      const { review, revision, change, head, merged } = await mergeProposal(workspace, proposal);
      requireRefreshable(action, review, revision);
      action.guard(head.subject);
      const mergedWith = base && findDocument(workspace, base).version;
      if (mergedWith) requireHeads(workspace.db, head.subject, [mergedWith.id]);
      const text = settleText(merged, given, review.id);
      const isChosen = given.body !== undefined || given.title !== undefined;
      return proposeText(asAuthorOf(action, revision), head, text, {
        revises: review.id,
        description: isChosen ? await settledDescription(action, revision) : undefined,
        evidence: revision.payload.evidence,
        run: change.run,
        madeFrom: [...(change.madeFrom ?? []), change.body, head.payload.content.body],
      });
    });
    return describeEdit(workspace, outcome);
  },
});

async function mergeProposal(workspace: Workspace, id: string) {
  const { review, revision, change } = await findDocumentProposal(workspace, id);
  const { head } = findDocument(workspace, change.document).document;
  const merged = await mergeTexts(workspace, baseOf(workspace, change), sideOf(workspace, head), {
    label: `proposed (${shortId(revision.id)})`,
    wording: change,
  });
  return { review, revision, change, head, merged };
}
