import { shortId } from "../base/ids.ts";
import { kindNamed } from "../store/workspace/feature.ts";
import type { Action } from "../store/workspace/workspace.ts";
import { type Decision, type DecisionValue, decisionMade, type Revision } from "./events.ts";
import { findTarget } from "./load.ts";
import { decisionsOn } from "./settle.ts";

/** What a new decision records under `follows`. */
export async function followedBy({ workspace }: Action, revision: Revision, value: DecisionValue) {
  const kind = await kindNamed(workspace, revision.payload.kind);
  const opposed = (await kind.opposedBy?.(workspace, revision.id, value)) ?? [];
  return opposed.length > 0 ? opposed.map(({ id }) => id) : undefined;
}

/**
 * Repeats a rejection on each accepted revision that would let the same work through. Being a
 * decision that replaces the acceptance, it needs no clock, and every reader of a status obeys it.
 */
export async function overruleAcceptances(action: Action, rejected: Revision, rejection: Decision) {
  const { call, workspace } = action;
  const kind = await kindNamed(workspace, rejected.payload.kind);
  for (const id of (await kind.overruledBy?.(call, rejected.id)) ?? []) {
    const { review, revision } = await findTarget(workspace, id);
    action.guard(review.id);
    const { value, body, track } = rejection.payload;
    const replaces = decisionsOn(review, revision).flatMap((each) => [
      each.id,
      ...each.payload.replaces,
    ]);
    const follows = await followedBy(action, revision, value);
    action.record(decisionMade, review.id, { revision: id, value, body, track, replaces, follows });
    call.report(`Revision ${shortId(id)} was accepted and has not landed, so it is rejected too.`);
  }
}
