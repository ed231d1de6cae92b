import * as z from "zod";
import { countOf } from "../store/views/events.ts";
import { isPerson } from "../store/workspace/actor.ts";
import { findKind } from "../store/workspace/feature.ts";
import { idInput } from "../store/workspace/fields.ts";
import { landingStatus } from "../store/workspace/landing-status.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import { positions } from "../store/workspace/watch.ts";
import { lookUpWithDrafts } from "../store/workspace/watcher.ts";
import type { Call } from "../store/workspace/workspace.ts";
import { forModel } from "../trust/secrets/for-model.ts";
import { markBlocked } from "./blocked.ts";
import { findTarget, type Target } from "./load.ts";
import { describeProposal } from "./proposal.ts";
import { proposalDetail } from "./schema.ts";
import { isAcceptance, isUndecided, type Review, waitsForPerson } from "./settle.ts";

// The longest that a timer can run, about 24 days.
const LONGEST_TIMEOUT_SECONDS = 2_147_483;

export const wait = defineOperation({
  name: "wait",
  summary: "Wait until a proposal is decided or a question answered; if it is, return at once",
  access: "read",
  input: z.object({
    proposal: idInput.describe("A proposal, or a question on one"),
    timeout: z.number().min(0).max(LONGEST_TIMEOUT_SECONDS).optional().describe("Seconds"),
    untilDecided: z
      .boolean()
      .default(false)
      .describe("Go on waiting for a proposal when its blocking question is answered"),
  }),
  output: proposalDetail.extend({
    questionId: z.string().optional().describe("The question that was waited for"),
    spent: landingStatus.shape.spent,
  }),
  async run(call, { proposal, timeout, untilDecided }) {
    const { workspace } = call;
    const { review } = await findTarget(workspace, proposal);
    const named = (await lookUpWithDrafts(workspace, proposal)).event?.id;
    const questionId = review.questions.find(({ id }) => id === named)?.id;
    const answeredBefore = new Set(answeredBlocking(review));
    const isUnblocked = (now: Review) =>
      !untilDecided && answeredBlocking(now).some((id) => !answeredBefore.has(id));
    await waitUntil(call, review.id, timeout, ({ review }) =>
      questionId
        ? !awaitsAnswer(review, questionId)
        : !isUndecided(review.status) || isUnblocked(review),
    );
    const latest = await findTarget(workspace, review.id);
    const spent = await isSpent(call, latest.review);
    const detail = { ...(await describeProposal(workspace, latest.review)), questionId, spent };
    return isPerson(call.actor) ? detail : forModel(workspace, detail);
  },
});

export async function isSpent(call: Call, { status, latest }: Review): Promise<true | undefined> {
  if (!isAcceptance(status)) return undefined;
  const kind = await findKind(call.workspace, latest.payload.kind);
  return (await kind?.landing?.isSpent(call, latest.id)) || undefined;
}

/** Returns when `isOver` holds, the time is up or the caller has gone. */
export async function waitUntil(
  call: Call,
  proposalId: string,
  timeout: number | undefined,
  isOver: (target: Target) => boolean,
): Promise<void> {
  const { workspace, signal } = call;
  let unmark: ReturnType<typeof markBlocked> | undefined;
  let isMet = false;
  let eventsSeen = -1;
  try {
    for await (const _ of positions(workspace, signal, timeout)) {
      await call.reauthenticate?.();
      // Most of what a busy store records is about something else.
      const events = countOf(await workspace.db.refresh(), "events WHERE subject = ?", proposalId);
      if (events === eventsSeen) continue;
      eventsSeen = events;
      isMet = isOver(await findTarget(workspace, proposalId));
      if (isMet || timeout === 0) break;
      unmark ??= markBlocked(call, proposalId);
    }
  } finally {
    await unmark?.({ lingers: !isMet && !signal.aborted });
  }
}

function answeredBlocking({ questions, openQuestions }: Review): string[] {
  return questions
    .filter((question) => question.payload.blocking && !openQuestions.includes(question))
    .map(({ id }) => id);
}

function awaitsAnswer(review: Review, questionId: string): boolean {
  return waitsForPerson(review) && review.openQuestions.some(({ id }) => id === questionId);
}
