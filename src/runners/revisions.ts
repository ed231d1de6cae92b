import { canonicalJson } from "../base/json.ts";
import { eventsOf } from "../store/views/events.ts";
import { withoutFolders, withoutLocalPaths } from "../store/workspace/local-paths.ts";
import type { Action } from "../store/workspace/workspace.ts";
import { type Declaration, isRemote, revisionOf } from "./declaration.ts";
import { runnerDeclared } from "./events.ts";

export function identify(runner: Declaration) {
  const { name, kind } = runner;
  return { name, kind, remote: isRemote(runner), revision: revisionOf(runner) };
}

/** Returns the earlier event if this ledger has the revision already. */
export function recordDeclaration(action: Action, runner: Declaration, actor?: string) {
  const identity = identify(runner);
  action.guard(identity.revision);
  const { db } = action.workspace;
  const [earlier] = eventsOf(db, identity.revision, runnerDeclared);
  if (earlier) return earlier;
  // The ledger's copy is only shown. What runs is the one in the user's settings.
  const shown: unknown = JSON.parse(JSON.stringify(runner), (_, value: unknown) =>
    typeof value === "string"
      ? withoutFolders(withoutLocalPaths(action.workspace.place, value))
      : value,
  );
  const payload = { ...identity, declaration: action.text(canonicalJson(shown)) };
  return action.record(runnerDeclared, identity.revision, payload, { actor });
}
