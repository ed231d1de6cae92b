import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { shortId } from "../../../base/ids.ts";
import { type Decision, decisionMade } from "../../../review/events.ts";
import { findTarget, type Target } from "../../../review/load.ts";
import { isAcceptance, isUndecided, statusOf } from "../../../review/settle.ts";
import { selectEvents } from "../../../store/views/events.ts";
import type { Database } from "../../../store/views/view.ts";
import { idInput, messageInput } from "../../../store/workspace/fields.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import { readFileList } from "../file-list.ts";
import { changeOf } from "../files.ts";
import { findWorktree } from "../worktree.ts";
import { namesWhatItShows } from "./accepted.ts";
import { branchToLandOn } from "./branch.ts";
import { commitRevision } from "./commit.ts";
import { isSpentIn } from "./spent.ts";

const TRAILER = "Countersign-Revision";

export const land = defineOperation({
  name: "land",
  summary: "Commit exactly the accepted revision, and nothing else",
  access: "write",
  local: true,
  input: z.object({
    proposal: idInput.describe("A proposal, for its latest revision, or one revision"),
    message: messageInput.optional().describe("By default, the title and description"),
  }),
  output: z.object({
    proposalId: z.string(),
    revisionId: z.string(),
    branch: z.string(),
    commit: z.string(),
    created: z.boolean().describe("False if the revision had been committed already"),
  }),
  async run({ workspace, cwd }, input) {
    const { ledger } = workspace;
    const target = await findTarget(workspace, input.proposal);
    const { review, revision } = target;
    const change = changeOf(revision);
    if (change.hunksOnly) {
      fail(
        "HUNKS_ONLY",
        `Revision ${shortId(revision.id)} was imported with its hunks only, so it cannot land.`,
        `Make the change in your working tree, then: countersign propose --revises ${shortId(review.id)}`,
      );
    }
    requireAccepted(workspace.db, target);
    const files = await readFileList(ledger, change.files);
    if (!(await namesWhatItShows(ledger, files))) {
      fail(
        "CONTENT_UNAVAILABLE",
        `The stored files of revision ${shortId(revision.id)} are erased, or are not the ones that it names.`,
        "Run `countersign verify`, and propose the change again with --new.",
      );
    }
    const worktree = await findWorktree(cwd);
    const branch = await branchToLandOn(worktree);
    if (await isSpentIn(workspace, worktree, revision)) {
      fail(
        "ACCEPTANCE_SPENT",
        `Revision ${shortId(revision.id)} has landed before and was undone, so its acceptance is spent.`,
        "Nothing was committed. To make the change again, have it reviewed: countersign propose",
      );
    }

    const { title, description } = revision.payload;
    const words = input.message
      ? [input.message]
      : [await ledger.text(title), await ledger.text(description)];
    const paragraphs = [...words, `${TRAILER}: ${revision.id}`].flatMap(
      (text) => text?.trim() ?? [],
    );
    const landing = {
      ...change,
      files,
      branch,
      proposalId: review.id,
      message: `${paragraphs.join("\n\n")}\n`,
    };
    return {
      proposalId: review.id,
      revisionId: revision.id,
      branch,
      ...(await commitRevision(worktree, landing)),
    };
  },
});

function requireAccepted(db: Database, target: Target): void {
  const { review, revision, namesRevision } = target;
  const status = namesRevision ? statusOf(review, revision) : review.status;
  if (isAcceptance(status)) return;
  fail(
    "NOT_ACCEPTED",
    `Revision ${shortId(revision.id)} is not accepted; its status is ${status.replaceAll("_", " ")}.`,
    isUndecided(status)
      ? wayToDecision(db, target)
      : `\`countersign show ${shortId(review.id)}\` says why.`,
  );
}

function wayToDecision(db: Database, { review, revision }: Target): string {
  const where = "WHERE subject = ? AND type = ? AND NOT counts";
  const unverified = selectEvents<Decision["payload"]>(
    db,
    where,
    review.id,
    decisionMade.type,
  ).find(({ payload }) => payload.revision === revision.id);
  return unverified
    ? `A decision by ${unverified.actor} is unverified: \`countersign trust\` shows the key to enrol, and \`countersign verify\` whether it was altered.`
    : `Wait for a person's decision: countersign wait ${shortId(review.id)}`;
}
