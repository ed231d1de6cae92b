import * as z from "zod";
import { fail } from "../base/errors.ts";
import type { LedgerEvent } from "../store/ledger/event.ts";
import { eventsOf } from "../store/views/events.ts";
import { act } from "../store/workspace/action.ts";
import { isOfType } from "../store/workspace/feature.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Action } from "../store/workspace/workspace.ts";
import { addComments, reviewComments } from "./comment.ts";
import { decideInput, decideOn } from "./decide.ts";
import { commentAdded } from "./events.ts";
import { findTarget } from "./load.ts";
import { status } from "./schema.ts";

const submitInput = z.object({
  revision: decideInput.shape.revision,
  comments: reviewComments.default([]),
  decision: decideInput.omit({ revision: true, comments: true }).optional(),
});

export const submitReview = defineOperation({
  name: "submit",
  summary: "Submit several comments, and perhaps a decision: all of them or none",
  access: "person",
  input: submitInput,
  output: z.object({
    proposalId: z.string(),
    revisionId: z.string(),
    status,
    commentIds: z.array(z.string()),
    decisionId: z.string().nullable(),
  }),
  async run(call, input) {
    const first = await act(call, (action) => recordReview(action, input));
    const { db, review, ...named } = await findTarget(call.workspace, input.revision);
    const revision = named.namesRevision ? named.revision.id : first.payload.revision;
    const batch = isOfType(first, commentAdded) ? first.payload.batch : undefined;
    const comments = eventsOf(db, review.id, commentAdded).filter(
      ({ payload }) => batch && payload.batch === batch,
    );
    const decisions = review.decisions.filter(
      ({ payload }) => payload.revision === revision && payload.value === input.decision?.value,
    );
    const decision = decisions.findLast(({ actor }) => actor === call.actor) ?? decisions[0];
    return {
      proposalId: review.id,
      revisionId: revision,
      status: review.status,
      commentIds: comments.map(({ id }) => id),
      decisionId: decision?.id ?? null,
    };
  },
});

async function recordReview(
  action: Action,
  { revision, comments, decision }: z.output<typeof submitInput>,
) {
  const recorded: LedgerEvent<{ revision: string }>[] = await addComments(
    action,
    revision,
    comments,
  );
  if (decision) recorded.push(await decideOn(action, { ...decision, revision }));
  return (
    recorded[0] ?? fail("INVALID_INPUT", "The review is empty.", "Give a comment or a decision.")
  );
}
