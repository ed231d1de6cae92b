import { fail } from "../base/errors.ts";
import { factById } from "../store/views/events.ts";
import type { Action } from "../store/workspace/action.ts";
import { kindNamed } from "../store/workspace/kind.ts";
import { watcherOf } from "../store/workspace/watcher.ts";
import type { Decision, Revision } from "./events.ts";
import type { Status } from "./schema.ts";
import { isAcceptance, isUndecided, unreplaced } from "./settle.ts";
import { appendVersion, type Version, versionsFrom, versionsView } from "./versions.ts";

/**
 * Keeps a subject's versions in step with where a revision now stands: an acceptance appends its
 * versions once, and overturning it appends versions that revert them.
 */
export async function applyDecision(
  action: Action,
  revision: Revision,
  decision: Decision,
  status: Status,
) {
  const { kind, change, evidence } = revision.payload;
  const { versions } = await kindNamed(action.workspace, kind);
  if (!versions || isUndecided(status)) return;

  const db = await action.workspace.views.current(versionsView);
  const applied = inForce(versionsFrom(db, revision.subject), revision);
  const judgment = { proposal: revision.subject, revision: revision.id, decision: decision.id };

  const watcher = watcherOf(action.workspace, revision);
  if (watcher) {
    const accepted = isAcceptance(status);
    if (!accepted && status !== "rejected") refuseRequest();
    const answer = { proposalId: revision.subject, change: decision.payload.amended ?? change };
    for (const next of await watcher.apply(action, { ...answer, accepted })) {
      await appendVersion(action, { ...next, kind, evidence, judgment }, decision.actor);
    }
  } else if (!isAcceptance(status)) {
    for (const { id, subject, payload } of applied) {
      const [parent] = payload.parents;
      const content = parent ? factById<Version["payload"]>(db, parent)?.payload.content : null;
      const reverting = { kind, subject, parents: [id], content, evidence: [] };
      await appendVersion(
        action,
        { ...reverting, judgment: { ...judgment, reverts: id } },
        decision.actor,
      );
    }
  } else if (applied.length === 0) {
    for (const next of await versions.apply(
      action,
      decision.payload.amended ?? change,
      revision.subject,
    )) {
      await appendVersion(action, { ...next, kind, evidence, judgment }, decision.actor);
    }
  }
}

function refuseRequest(): never {
  return fail(
    "INVALID_INPUT",
    "Countersign asked this itself, so there is no author to answer a request.",
    "Accept it, reject it, or reword it.",
  );
}

/** The versions that accepting the revision appended, less those reverted since. */
function inForce(versions: Version[], revision: Revision): Version[] {
  const own = versions.filter(({ payload }) => payload.judgment?.revision === revision.id);
  const reverted = ({ payload }: Version) =>
    payload.judgment?.reverts ? [payload.judgment.reverts] : [];
  return unreplaced(own, reverted).filter((version) => reverted(version).length === 0);
}
