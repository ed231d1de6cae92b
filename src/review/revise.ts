import { fail } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import { isPerson } from "../store/workspace/actor.ts";
import type { Action } from "../store/workspace/workspace.ts";
import type { Revision } from "./events.ts";
import { isFinished, type Review } from "./settle.ts";

/** A source answers no request for changes, so anyone may take up its work, or imported work. */
export function requireAuthor({ call }: Action, { id, revisions, latest }: Review): void {
  const { change } = latest.payload;
  const isImported = change instanceof Object && "hunksOnly" in change;
  if (isPerson(call.actor) || isImported || latest.actor.startsWith("source:")) return;
  if (revisions.some(({ actor }) => actor === call.actor)) return;
  fail(
    "PERSON_REQUIRED",
    `${shortId(id)} is the work of ${latest.actor}, and an agent revises only its own.`,
    "Comment on it, or make a proposal of your own beside it.",
  );
}

/** A revision would reopen the proposal, which nobody who only refreshes or reruns it asks for. */
export function requireUnfinished(action: Action, { id, status }: Review): void {
  action.guard(id);
  if (!isFinished(status)) return;
  fail(
    "ALREADY_DECIDED",
    `${shortId(id)} is ${status.replaceAll("_", " ")}, so it was not revised.`,
    "Propose any further change anew.",
  );
}

/** Refreshing an earlier revision would drop what the later ones changed. */
export function requireRefreshable(action: Action, review: Review, revision: Revision): void {
  requireAuthor(action, review);
  requireUnfinished(action, review);
  if (review.heads.some(({ id }) => id === revision.id)) return;
  fail(
    "STALE_REVISION",
    `Revision ${shortId(revision.id)} has been superseded by ${shortId(review.latest.id)}.`,
    "Read that one, and refresh it if it needs it.",
  );
}

/** A change stays its author's when a person carries it onto a newer base. */
export function asAuthorOf(action: Action, { actor }: Revision): Action {
  if (!isPerson(action.call.actor)) return action;
  return {
    ...action,
    call: { ...action.call, actor },
    record: (type, subject, payload, options) =>
      action.record(type, subject, payload, { actor, ...options }),
  };
}

/** The revision's description, with a line that names who chose between it and newer work. */
export async function settledDescription({ call, workspace }: Action, { payload }: Revision) {
  const earlier = await workspace.ledger.text(payload.description);
  const line = `Where this collided with newer work, ${call.actor} chose the result.`;
  return earlier?.includes(line) ? earlier : [earlier, line].filter(Boolean).join("\n\n");
}
