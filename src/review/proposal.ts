import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { unlessUnavailable } from "../base/errors.ts";
import type { Ledger } from "../store/ledger/ledger.ts";
import { eventsOf, selectEvents } from "../store/views/events.ts";
import type { Database } from "../store/views/view.ts";
import { kindNamed } from "../store/workspace/feature.ts";
import { authorship, idInput } from "../store/workspace/fields.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import { provenanceOf } from "../trust/provenance.ts";
import { type Comment, checkRecorded, type Decision, decisionMade } from "./events.ts";
import { placeComments } from "./follow.ts";
import { findTarget } from "./load.ts";
import { statusOfQuestion } from "./question.ts";
import { findRejections } from "./rejections.ts";
import { findRelated } from "./related.ts";
import { type ProposalDetail, proposalWithRelated } from "./schema.ts";
import { currentAnswers, isFinished, type Review, statusOf } from "./settle.ts";
import { lastReviewed, revisionOf } from "./since.ts";
import { describeComments } from "./threads.ts";
import { versionsAppendedBy } from "./versions.ts";

const OUTPUT_TAIL_CHARACTERS = 4_000;

export const proposal = defineOperation({
  name: "proposal",
  summary: "Read a proposal with its revisions, comments, questions, checks and decisions",
  access: "read",
  input: z.object({
    id: idInput,
    revision: idInput
      .optional()
      .describe("The revision to place comments in; by default, the head"),
  }),
  output: proposalWithRelated.extend({
    lastReviewed: z.string().nullable().describe("Where `sinceReview` starts, for `placedIn`"),
  }),
  async run({ workspace, actor }, { id, revision: named }) {
    const { db, review } = await findTarget(workspace, id);
    const revision = named === undefined ? review.latest : revisionOf(db, review, named);
    return {
      ...(await describeWithRelated(workspace, review, revision)),
      lastReviewed: lastReviewed({ db, review, revision }, actor)?.id ?? null,
    };
  },
});

export async function describeWithRelated(
  workspace: Workspace,
  review: Review,
  placedIn = review.latest,
  only?: Comment[],
) {
  const detail = await describeProposal(workspace, review, placedIn, only);
  // They help to decide. Later, the list would also name what nobody could have known.
  if (isFinished(review.status)) return { ...detail, related: [] };
  return { ...detail, related: await findRelated(workspace, placedIn, detail.earlierRejections) };
}

export async function describeProposal(
  workspace: Workspace,
  review: Review,
  placedIn = review.latest,
  only?: Comment[],
): Promise<ProposalDetail> {
  const { ledger, db } = workspace;
  const unverified = selectEvents<Decision["payload"]>(
    db,
    "WHERE subject = ? AND type = ? AND NOT counts",
    review.id,
    decisionMade.type,
  );
  const comments = await describeComments(db, ledger, review.id, only);
  const rejections = await findRejections(workspace, placedIn);
  const describeEach = (decisions: Decision[]) =>
    Promise.all(describeDecisions(workspace, review, decisions));
  return {
    id: review.id,
    kind: review.latest.payload.kind,
    title: await ledger.text(review.latest.payload.title),
    status: review.status,
    revisionId: review.latest.id,
    heads: review.heads.map(({ id }) => id),
    revisions: await Promise.all(describeRevisions(workspace, review)),
    placedIn: placedIn.id,
    comments: await placeComments(workspace, review, placedIn, comments),
    questions: await Promise.all(describeQuestions(ledger, review)),
    checks: await Promise.all(describeChecks(db, ledger, review)),
    decisions: await describeEach(review.decisions),
    unverified: await describeEach(unverified),
    earlierRejections: rejections.filter(({ revisionId }) => revisionId !== placedIn.id),
  };
}

function describeRevisions(workspace: Workspace, review: Review) {
  const { ledger } = workspace;
  return review.revisions.map(async (revision, index) => {
    const { title, description, origin, objectId, change, size, evidence, supersedes } =
      revision.payload;
    const kind = await unlessUnavailable(kindNamed(workspace, revision.payload.kind));
    return {
      ...authorship(revision),
      number: index + 1,
      title: await ledger.text(title),
      description: await ledger.text(description),
      origin: await ledger.text(origin),
      conversation: await describeConversation(ledger, revision),
      objectId,
      change,
      size: size ?? null,
      evidence,
      supersedes,
      head: review.heads.includes(revision),
      landable: kind?.canLand?.(change) ?? false,
      provenance: await provenanceOf(workspace, revision.id),
      status: statusOf(review, revision),
    };
  });
}

async function describeConversation(ledger: Ledger, { payload }: Review["latest"]) {
  if (!payload.conversation) return null;
  const { client, id, model, prompt } = payload.conversation;
  return {
    client: await ledger.text(client),
    id: await ledger.text(id),
    model: await ledger.text(model),
    prompt: await ledger.text(prompt),
  };
}

function describeQuestions(ledger: Ledger, review: Review) {
  return review.questions.map(async (question) => {
    const inForce = currentAnswers(review, question);
    const answers = review.answers
      .filter(({ payload }) => payload.question === question.id)
      .map(async (answer) => ({
        ...authorship(answer),
        body: await ledger.text(answer.payload.body),
        replaced: !inForce.includes(answer),
      }));
    return {
      ...authorship(question),
      revisionId: question.payload.revision,
      body: await ledger.text(question.payload.body),
      blocking: question.payload.blocking,
      status: statusOfQuestion(review, question),
      answers: await Promise.all(answers),
    };
  });
}

function describeChecks(db: Database, ledger: Ledger, review: Review) {
  return eventsOf(db, review.id, checkRecorded).map(async ({ payload, ...check }) => {
    const output = stripVTControlCharacters((await ledger.text(payload.output)) ?? "");
    return {
      ...authorship(check),
      revisionId: payload.revision,
      name: await ledger.text(payload.name),
      command: await ledger.text(payload.command),
      exitCode: payload.exitCode,
      durationMs: payload.durationMs ?? null,
      observed: payload.observed,
      note: await ledger.text(payload.note),
      output: output.slice(-OUTPUT_TAIL_CHARACTERS).toWellFormed(),
      outputRef: payload.output ?? null,
    };
  });
}

function describeDecisions(workspace: Workspace, review: Review, decisions: Decision[]) {
  const { db, ledger } = workspace;
  const replaced = new Set(
    [...review.decisions, ...decisions].flatMap(({ payload }) => payload.replaces),
  );
  return decisions.map(async (decision) => {
    const { revision, value, body, track, replaces, amended, policy } = decision.payload;
    return {
      ...authorship(decision),
      revisionId: revision,
      value,
      body: await ledger.text(body),
      track: track ?? decision.actor,
      replaces,
      replaced: replaced.has(decision.id),
      provenance: await provenanceOf(workspace, decision.id),
      amended,
      policy: policy ?? null,
      versionIds: versionsAppendedBy(db, decision).map(({ id }) => id),
    };
  });
}
