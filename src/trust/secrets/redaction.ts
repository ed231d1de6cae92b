import { fail } from "../../base/errors.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { invoke } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { forModel, REDACTED } from "./for-model.ts";

const marksIn = (value: unknown) => JSON.stringify(value ?? "").split(REDACTED).length - 1;

/** For a door that answers programs. Anyone but a person gets open findings redacted. */
export const invokeRedacted = invokeWith(
  async (workspace, result) => (await redacted(workspace, result)) ?? result,
);

/** For a door that answers models, which get no hidden characters either. */
export const invokeForModel = invokeWith(forModel);

function invokeWith(redact: typeof forModel): typeof invoke {
  return (operation, caller, input) => {
    // One that maintains the views gives no stored text, and must answer where they cannot be read.
    if (isPerson(caller.actor) || operation.redactsItself || operation.maintainsViews)
      return invoke(operation, caller, input);
    const run: typeof operation.run = async (call, parsed) =>
      redact(call.workspace, await operation.run(call, parsed));
    return invoke({ ...operation, run }, caller, input);
  };
}

/** The value as a model may have it, or nothing where it holds no open finding. */
export async function redacted<Value>(workspace: Workspace, value: Value) {
  const safe = await forModel(workspace, value);
  return safe !== value && marksIn(safe) > marksIn(value) ? safe : undefined;
}

/** What the author of `edited` was shown of `stored`, if the edit keeps a redaction of it. */
export async function redactedFor<Value>(workspace: Workspace, stored: Value, edited: Value) {
  return marksIn(edited) > marksIn(stored) ? redacted(workspace, stored) : undefined;
}

/** Refuses an edit that would store the mark of a redaction in place of the text that it hid. */
export async function refuseRedacted<Value>(
  workspace: Workspace,
  name: string,
  stored: Value,
  edited: Value,
): Promise<void> {
  if ((await redactedFor(workspace, stored, edited)) === undefined) return;
  fail(
    "SECRET_FOUND",
    `This edit of ${name} would store ${REDACTED} in place of what looks like a secret.`,
    "Nothing was proposed. Leave that part as it is, or word it without the mark. A person can edit it, or clear a false finding with `countersign secrets override`.",
  );
}
