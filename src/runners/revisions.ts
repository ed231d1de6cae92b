import { canonicalJson } from "../base/json.ts";
import { factsOf } from "../store/views/events.ts";
import type { Action } from "../store/workspace/action.ts";
import { type Declaration, isRemote, revisionOf } from "./declaration.ts";
import { runnerDeclared } from "./events.ts";

export function identify(runner: Declaration) {
  const { name, kind } = runner;
  return { name, kind, remote: isRemote(runner), revision: revisionOf(runner) };
}

/** Returns the earlier event if this ledger has the revision already. */
export async function recordDeclaration(action: Action, runner: Declaration, actor?: string) {
  const identity = identify(runner);
  action.guard(identity.revision);
  const db = await action.workspace.views.current();
  const [earlier] = factsOf(db, identity.revision, runnerDeclared);
  if (earlier) return earlier;
  const payload = { ...identity, declaration: action.text(canonicalJson(runner)) };
  return action.record(runnerDeclared, identity.revision, payload, { actor });
}
