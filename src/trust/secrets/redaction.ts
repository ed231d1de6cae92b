import { fail } from "../../base/errors.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { forModel, REDACTED } from "./for-model.ts";

const marksIn = (value: unknown) => JSON.stringify(value ?? "").split(REDACTED).length - 1;

/** The value as a model may have it, or nothing where it holds no open finding. */
export async function redacted<Value>(workspace: Workspace, value: Value) {
  const safe = await forModel(workspace, value);
  return marksIn(safe) > marksIn(value) ? safe : undefined;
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
