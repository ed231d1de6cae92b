import * as z from "zod";
import { type Review, unreplaced } from "../../review/settle.ts";
import { eventId } from "../../store/ledger/event.ts";
import { eventsOf } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import { defineEvent } from "../../store/workspace/feature.ts";
import { codeChange } from "./schema.ts";

/** The order is apart from the revisions, so that a new order costs none its acceptance. */
export const stackOrdered = defineEvent({
  type: "stack.ordered",
  payload: z.object({
    /** From the bottom up: each rests on the one before. */
    proposals: z.array(z.string()),
    supersedes: z.array(eventId),
  }),
  noun: () => "stack",
  headline: async ({ payload }) => `Ordered a stack of ${payload.proposals.length}`,
});

export function currentOrders(db: Database, stackId: string) {
  return unreplaced(eventsOf(db, stackId, stackOrdered), ({ payload }) => payload.supersedes);
}

/** The proposals of its stack from the bottom up, as they stood when it was last among them. */
export function stackOf(db: Database, { id, revisions }: Review): string[] {
  const stackId = revisions
    .map(({ payload }) => codeChange.safeParse(payload.change).data?.stack)
    .findLast(Boolean);
  if (!stackId) return [];
  const orders = eventsOf(db, stackId, stackOrdered).filter(({ payload }) =>
    payload.proposals.includes(id),
  );
  return unreplaced(orders, ({ payload }) => payload.supersedes).at(-1)?.payload.proposals ?? [];
}

export function proposalsBelow(db: Database, review: Review): string[] {
  const stack = stackOf(db, review);
  return stack.slice(0, stack.indexOf(review.id));
}
