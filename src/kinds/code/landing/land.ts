import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { shortId } from "../../../base/ids.ts";
import { limits } from "../../../base/limits.ts";
import { type Decision, decisionMade } from "../../../review/events.ts";
import { findTarget, loadReview, type Target } from "../../../review/load.ts";
import { status } from "../../../review/schema.ts";
import { isAcceptance, isUndecided, statusOf } from "../../../review/settle.ts";
import { selectEvents } from "../../../store/views/events.ts";
import type { Database } from "../../../store/views/view.ts";
import { idInput, messageInput } from "../../../store/workspace/fields.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Call, Workspace } from "../../../store/workspace/workspace.ts";
import { check } from "../check.ts";
import { changeOf } from "../files.ts";
import type { Accepted } from "./accepted.ts";
import { readEdits } from "./accepted-view.ts";
import { readProposal } from "./landed.ts";
import { landInOrder, type Request, unavailable } from "./queue.ts";
import { findUnlanded } from "./unlanded.ts";

const checkInput = z.object({
  command: check.input.shape.command.optional().describe("A check that each result must pass"),
  name: check.input.shape.name.describe("The check's name; by default, the command"),
});

const checkOf = ({ command, name }: z.output<typeof checkInput>) => command && { command, name };

export const land = defineOperation({
  name: "land",
  summary: "Commit exactly the accepted change on this branch, and nothing else",
  access: "write",
  local: true,
  input: z.object({
    proposal: idInput.describe("A proposal, for its latest revision, or one revision"),
    message: messageInput.optional().describe("By default, the title and description"),
    ...checkInput.shape,
  }),
  output: z.object({
    proposalId: z.string(),
    revisionId: z.string(),
    branch: z.string(),
    commit: z.string(),
    created: z.boolean().describe("False if the revision had been committed already"),
  }),
  async run(call, input) {
    const accepted = await readAccepted(call.workspace, input.proposal);
    const request = {
      choose: async () => [accepted],
      check: checkOf(input),
      message: input.message,
    };
    const { branch, outcomes } = await landInOrder(call, request);
    const outcome = outcomes.get(accepted) ?? { error: unavailable(accepted.revision.id) };
    if ("error" in outcome) throw outcome.error;
    return { proposalId: accepted.review.id, revisionId: accepted.revision.id, branch, ...outcome };
  },
});

const landedEach = z.object({
  branch: z.string(),
  results: z.array(
    z.object({
      proposalId: z.string(),
      revisionId: z.string(),
      title: z.string(),
      status: status.describe("`needs_changes` if it went back to its author"),
      commit: z.string().nullable(),
      created: z.boolean(),
      error: z.object({ code: z.string(), message: z.string(), hint: z.string() }).nullable(),
    }),
  ),
});

export const landAll = defineOperation({
  name: "land.all",
  summary: "Land all that is accepted and has not landed, in order, a commit each",
  access: "write",
  local: true,
  input: checkInput,
  output: landedEach,
  run: (call, input) =>
    landMany(call, {
      check: checkOf(input),
      async choose(history, tips) {
        const ids = await findUnlanded(call.workspace, { history, tips });
        const read = await Promise.all(ids.map((id) => readProposal(call.workspace, id)));
        return read.filter((each) => each !== undefined);
      },
    }),
});

/** It takes no command, so that the workbench can offer it. */
export const landEach = defineOperation({
  name: "land.each",
  summary: "Land these accepted revisions, in order, a commit each",
  access: "person",
  usesFiles: true,
  input: z.object({ revisions: z.array(idInput).min(1).max(limits.pageItems) }),
  output: landedEach,
  run: (call, { revisions }) =>
    landMany(call, {
      choose: () => Promise.all(revisions.map((id) => readAccepted(call.workspace, id))),
    }),
});

async function landMany(call: Call, request: Request): Promise<z.output<typeof landedEach>> {
  const { db, ledger } = call.workspace;
  const { branch, outcomes } = await landInOrder(call, { ...request, sendsBack: true });
  const results = [...outcomes].map(async ([{ review, revision }, outcome]) => ({
    proposalId: review.id,
    revisionId: revision.id,
    title: await ledger.text(revision.payload.title),
    status: (loadReview(db, review.id) ?? review).status,
    ...("error" in outcome
      ? { commit: null, created: false, error: outcome.error.toJSON() }
      : { ...outcome, error: null }),
  }));
  return { branch, results: await Promise.all(results) };
}

async function readAccepted(workspace: Workspace, id: string): Promise<Accepted> {
  const target = await findTarget(workspace, id);
  const { review, revision } = target;
  if (changeOf(revision).pullRequest) {
    fail(
      "INVALID_INPUT",
      `${shortId(review.id)} is a pull request, which keeps its author's commits when it is merged.`,
      `Post your review with \`countersign publish ${shortId(review.id)}\`, then merge it on GitHub.`,
    );
  }
  if (changeOf(revision).hunksOnly) {
    fail(
      "HUNKS_ONLY",
      `Revision ${shortId(revision.id)} was imported with its hunks only, so it cannot land.`,
      `Make the change in your working tree, then: countersign propose --revises ${shortId(review.id)}`,
    );
  }
  requireAccepted(workspace.db, target);
  const edits = await readEdits(workspace.ledger, revision);
  if (!edits) throw unavailable(revision.id);
  return { review, revision, ...edits };
}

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
