import * as z from "zod";
import { fail } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import { eventsOf } from "../store/views/events.ts";
import type { Database } from "../store/views/view.ts";
import { isPerson } from "../store/workspace/actor.ts";
import { idInput } from "../store/workspace/fields.ts";
import { lookUp } from "../store/workspace/lookup.ts";
import type { Call } from "../store/workspace/workspace.ts";
import { commentAdded, type Revision } from "./events.ts";
import type { Target } from "./load.ts";
import type { Review } from "./settle.ts";

export const sinceInput = {
  since: idInput.optional().describe("Only what changed since this revision of the proposal"),
  sinceReview: z
    .boolean()
    .default(false)
    .describe("Leave out what you read up to your last review, or up to `since`"),
};

/** The revision that a reader asks to start from, if any. */
export function findSince(
  call: Call,
  target: Target,
  { since, sinceReview }: { since?: string; sinceReview: boolean },
): Revision | undefined {
  if (since !== undefined) return revisionOf(target.db, target.review, since);
  if (!sinceReview) return undefined;
  const reviewed = lastReviewed(target, call.actor);
  if (!reviewed) call.report("No earlier revision was reviewed, so this is the whole change.");
  return reviewed;
}

export function revisionOf(db: Database, review: Review, given: string): Revision {
  const event = review.revisions.find(({ id }) => id === given) ?? lookUp(db, given).event;
  return (
    review.revisions.find(({ id }) => id === event?.id) ??
    fail(
      "INVALID_INPUT",
      `${shortId(given)} is not a revision of this proposal.`,
      `\`countersign show ${shortId(review.id)}\` lists its revisions.`,
    )
  );
}

/**
 * The last revision, up to the target, on which a person decided or commented. Comments on the
 * target are a review still under way, so they leave its start where it was.
 */
export function lastReviewed(
  { db, review, revision }: Omit<Target, "namesRevision">,
  actor: string,
) {
  const comments = eventsOf(db, review.id, commentAdded).filter(
    // A reply answers a thread, and says nothing of having read the latest revision.
    ({ payload }) => payload.revision !== revision.id && !payload.replyTo,
  );
  const reviewed = new Set(
    [...review.decisions, ...comments]
      .filter((event) => isReader(actor, event))
      .map(({ payload }) => payload.revision),
  );
  const upToTarget = review.revisions.slice(0, review.revisions.indexOf(revision) + 1);
  return upToTarget.findLast(({ id }) => reviewed.has(id));
}

/** Whether an event is part of `actor`'s review. An agent is told of any person's. */
export function isReader(actor: string, event: { actor: string }): boolean {
  return isPerson(actor) ? event.actor === actor : isPerson(event.actor);
}
