import * as z from "zod";
import { commentAdded } from "../review/events.ts";
import { findTarget } from "../review/load.ts";
import { describeProposal } from "../review/proposal.ts";
import { isFinished, type Review, waitsForPerson } from "../review/settle.ts";
import { isSpent, wait, waitUntil } from "../review/wait.ts";
import { countOf } from "../store/views/events.ts";
import type { Database } from "../store/views/view.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import { forModel } from "../trust/secrets/for-model.ts";
import { describeItem, type FeedbackItem, feedbackItem, saidAfter } from "./feedback-items.ts";

/** A page ends at either. Its first item comes whatever its size. */
const PAGE_ITEMS = 50;
const PAGE_CHARACTERS = 20_000;

export const feedback = defineOperation({
  name: "feedback",
  summary: "Wait for the comments, answers and decisions on a proposal that you have not yet had",
  access: "write",
  input: wait.input.extend({
    after: z.int().min(0).optional().describe("The `cursor` of your last result; 0 repeats all"),
  }),
  output: wait.output
    .pick({ id: true, kind: true, status: true, revisionId: true, spent: true })
    .extend({
      items: z.array(feedbackItem),
      openQuestions: z.int(),
      cursor: z.int(),
      more: z.boolean(),
    }),
  async run(call, { proposal, timeout, after }) {
    const { workspace, actor, signal } = call;
    const { id } = (await findTarget(workspace, proposal)).review;
    const name = `feedback/${id}/${actor}`;
    const handedOver = Number((await workspace.ledger.log.getCursor(name)) ?? 0);
    // A cursor from nowhere must not hide what is yet to be said.
    let cursor = Math.min(after ?? handedOver, handedOver);

    await waitUntil(call, id, timeout, ({ db, review }) => {
      return saidAfter(db, id, actor, cursor, 1).length > 0 || isTurnOf(actor, db, review);
    });

    // The proposal is read after the events, so it holds every one of them.
    const events = saidAfter(workspace.db, id, actor, cursor, PAGE_ITEMS + 1);
    const { review } = await findTarget(workspace, id);
    const detail = await describeProposal(workspace, review);
    const items: FeedbackItem[] = [];
    for (const event of events.slice(0, PAGE_ITEMS)) {
      const item = describeItem(detail, event);
      if (items.length > 0 && JSON.stringify([items, item]).length > PAGE_CHARACTERS) break;
      if (item) items.push(item);
      cursor = event.position;
    }
    // A caller that has gone away has been handed nothing.
    if (cursor > handedOver && !signal.aborted)
      await workspace.ledger.append({ events: [], cursor: { name, value: String(cursor) } });

    const { kind, status, revisionId } = detail;
    const more = saidAfter(workspace.db, id, actor, cursor, 1).length > 0;
    const openQuestions = review.openQuestions.length;
    return {
      id,
      kind,
      status,
      revisionId,
      spent: await isSpent(call, review),
      items: await forModel(workspace, items),
      openQuestions,
      cursor,
      more,
    };
  },
});

/** Work that was sent back is the agent's to act on, until it answers and waits for a reply. */
function isTurnOf(agent: string, db: Database, review: Review): boolean {
  if (waitsForPerson(review)) return false;
  if (isFinished(review.status)) return true;
  const replies = countOf(
    db,
    `events WHERE subject = ? AND type = ? AND actor = ?
     AND position > (SELECT position FROM events WHERE id = ?)`,
    review.id,
    commentAdded.type,
    agent,
    review.decisions.at(-1)?.id ?? null,
  );
  return replies === 0;
}
