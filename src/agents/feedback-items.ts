import * as z from "zod";
import {
  commentAdded,
  commentCorrected,
  decisionMade,
  questionAnswered,
  questionAsked,
} from "../review/events.ts";
import { type ProposalDetail, proposalDetail } from "../review/schema.ts";
import { selectEvents } from "../store/views/events.ts";
import type { Database, PlacedEvent } from "../store/views/view.ts";
import { isOfType } from "../store/workspace/feature.ts";
import { authored } from "../store/workspace/fields.ts";

const TYPES = [commentAdded, commentCorrected, questionAsked, questionAnswered, decisionMade];
const THREAD_COMMENTS = 10;

const { comments, decisions } = proposalDetail.shape;
const said = authored.extend({ body: z.string() });

export const feedbackItem = z.discriminatedUnion("type", [
  comments.element.extend({
    type: z.enum(["comment", "correction"]),
    thread: z.array(said).describe("What a reply follows: the thread's start and its latest"),
  }),
  said.extend({ type: z.literal("question") }),
  said.extend({ type: z.literal("answer"), questionId: z.string(), question: z.string() }),
  decisions.element.extend({ type: z.literal("decision") }),
]);
export type FeedbackItem = z.output<typeof feedbackItem>;

/** What others than `reader` have said on a proposal after a position, in order of arrival. */
export function saidAfter(
  db: Database,
  proposal: string,
  reader: string,
  after: number,
  limit: number,
) {
  return selectEvents(
    db,
    `INDEXED BY events_by_subject WHERE subject = ? AND type IN (${TYPES.map(() => "?").join()})
     AND position > ? AND actor != ? AND counts ORDER BY position LIMIT ?`,
    proposal,
    ...TYPES.map(({ type }) => type),
    after,
    reader,
    limit,
  );
}

export function describeItem(
  proposal: ProposalDetail,
  event: PlacedEvent,
): FeedbackItem | undefined {
  const { id } = event;
  for (const { answers, ...question } of proposal.questions) {
    if (question.id === id) return { type: "question", ...words(question) };
    const answer = answers.find((each) => each.id === id);
    if (answer)
      return { type: "answer", ...words(answer), questionId: question.id, question: question.body };
  }
  const decision = proposal.decisions.find((each) => each.id === id);
  if (decision) return { type: "decision", ...decision };
  const corrected = isOfType(event, commentCorrected) ? event.payload.comment : undefined;
  const comment = inThread(proposal.comments, corrected ?? id);
  return comment && { type: corrected ? "correction" : "comment", ...comment };
}

/** A reply comes with its thread's place, so it can be acted on without looking anything up. */
function inThread(all: ProposalDetail["comments"], commentId: string) {
  const index = all.findIndex(({ id }) => id === commentId);
  const comment = all[index];
  if (!comment) return undefined;
  const start = all.find(({ id }) => id === comment.replyTo);
  if (!start) return { ...comment, thread: [] };
  const earlier = all.slice(0, index).filter(({ replyTo }) => replyTo === start.id);
  const thread = [start, ...earlier.slice(1 - THREAD_COMMENTS)].map(words);
  const { path, side, lines, quote, current, outdated } = start;
  return { ...comment, path, side, lines, quote, current, outdated, thread };
}

function words({ id, actor, occurredAt, body }: z.output<typeof said>) {
  return { id, actor, occurredAt, body };
}
