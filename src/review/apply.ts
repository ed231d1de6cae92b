import { eventById } from "../store/views/events.ts";
import { kindNamed } from "../store/workspace/feature.ts";
import { watcherOf } from "../store/workspace/watcher.ts";
import type { Action, NextVersion, Workspace } from "../store/workspace/workspace.ts";
import type { Effect } from "./decision-rules.ts";
import type { Decision, Revision } from "./events.ts";
import { unreplaced } from "./settle.ts";
import { appendVersion, type Version, versionsFrom } from "./versions.ts";

/** The versions that accepting the revision appended, less those reverted since. */
export async function appliedVersions(workspace: Workspace, revision: Revision) {
  if (!(await kindNamed(workspace, revision.payload.kind)).versions) return undefined;
  const versions = versionsFrom(workspace.db, revision.subject);
  const own = versions.filter(({ payload }) => payload.judgment?.revision === revision.id);
  const reverted = ({ payload }: Version) =>
    payload.judgment?.reverts ? [payload.judgment.reverts] : [];
  return unreplaced(own, reverted).filter((version) => reverted(version).length === 0);
}

/** Appends the versions that a decision calls for, each only while its parents are heads. */
export async function recordEffect(
  action: Action,
  revision: Revision,
  decision: Decision,
  effect: Effect,
): Promise<void> {
  const { kind, evidence } = revision.payload;
  const judgment = { proposal: revision.subject, revision: revision.id, decision: decision.id };

  if (effect.type !== "reverted") {
    for (const next of await nextVersions(action, revision, effect)) {
      appendVersion(action, { ...next, kind, evidence, judgment }, decision.actor);
    }
    return;
  }
  const { id, subject, payload } = effect.version;
  const [parent] = payload.parents;
  const { db } = action.workspace;
  const content = parent ? eventById<Version["payload"]>(db, parent)?.payload.content : null;
  const reverting = { kind, subject, parents: [id], content, evidence: [] };
  appendVersion(action, { ...reverting, judgment: { ...judgment, reverts: id } }, decision.actor);
}

async function nextVersions(
  action: Action,
  revision: Revision,
  { type, change }: Exclude<Effect, { type: "reverted" }>,
): Promise<NextVersion[]> {
  const proposalId = revision.subject;
  const watcher = watcherOf(action.workspace, revision);
  if (watcher?.apply)
    return watcher.apply(action, { proposalId, change, accepted: type === "applied" });
  const { versions } = await kindNamed(action.workspace, revision.payload.kind);
  return versions?.apply(action, change, proposalId) ?? [];
}
