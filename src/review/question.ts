import * as z from "zod";
import { fail } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import { act } from "../store/workspace/action.ts";
import { idInput, messageInput } from "../store/workspace/fields.ts";
import { lookUpEvent } from "../store/workspace/lookup.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import { type Question, questionAnswered, questionAsked } from "./events.ts";
import { findTarget } from "./load.ts";
import { questionStatus } from "./schema.ts";
import { currentAnswers, type Review } from "./settle.ts";

export const ask = defineOperation({
  name: "ask",
  summary: "Ask a person; unless advisory, the question holds acceptance until it is answered",
  access: "write",
  input: z.object({
    proposal: idInput,
    message: messageInput.describe("The question"),
    advisory: z.boolean().default(false).describe("Do not hold acceptance"),
  }),
  output: z.object({ questionId: z.string(), proposalId: z.string(), blocking: z.boolean() }),
  async run(call, { proposal, message, advisory }) {
    const { id, subject } = await act(call, async (action) => {
      const { review, revision } = await findTarget(call.workspace, proposal);
      const payload = { revision: revision.id, body: action.text(message), blocking: !advisory };
      return action.record(questionAsked, review.id, payload);
    });
    return { questionId: id, proposalId: subject, blocking: !advisory };
  },
});

export const answer = defineOperation({
  name: "answer",
  summary: "Answer a question",
  access: "person",
  input: z.object({
    question: idInput,
    message: messageInput.describe("The answer, in Markdown"),
    replaces: z.array(idInput).default([]).describe("Earlier answers to it"),
  }),
  output: z.object({
    answerId: z.string(),
    questionId: z.string(),
    proposalId: z.string(),
    status: questionStatus,
  }),
  async run(call, input) {
    const { db } = await findTarget(call.workspace, input.question);
    const question = lookUpEvent(db, input.question, questionAsked);
    const replaces = input.replaces.map((given) => {
      const { id, payload } = lookUpEvent(db, given, questionAnswered);
      if (payload.question === question.id) return id;
      return fail(
        "INVALID_INPUT",
        `${shortId(id)} answers another question.`,
        "Name an answer to this one.",
      );
    });
    const { id } = await act(call, async (action) => {
      const payload = { question: question.id, body: action.text(input.message), replaces };
      return action.record(questionAnswered, question.subject, payload);
    });
    const { review } = await findTarget(call.workspace, id);
    return {
      answerId: id,
      questionId: question.id,
      proposalId: review.id,
      status: statusOfQuestion(review, question),
    };
  },
});

export function statusOfQuestion(
  review: Review,
  question: Question,
): z.output<typeof questionStatus> {
  const { length } = currentAnswers(review, question);
  return length === 0 ? "open" : length === 1 ? "answered" : "ambiguous";
}
