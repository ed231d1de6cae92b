import { unless } from "../base/errors.ts";
import { kindNamed } from "../store/workspace/feature.ts";
import type { ChangedFile, Side, Workspace } from "../store/workspace/workspace.ts";
import type { Revision } from "./events.ts";
import { diffLines, type Edit, editsOf } from "./lines.ts";

/** What a revision's kind says of its texts. Nothing, where it lacks them or they are erased. */

export function locateIn(
  workspace: Workspace,
  { payload }: Revision,
  at: { path?: string; side: Side },
) {
  const call = { workspace, cwd: workspace.place.root };
  const kind = kindNamed(workspace, payload.kind);
  return ifThere(kind.then((found) => found.locate(call, payload.change, at)));
}

export function filesIn(
  workspace: Workspace,
  { payload }: Revision,
): Promise<ChangedFile[] | undefined> {
  const kind = kindNamed(workspace, payload.kind);
  return ifThere(kind.then((found) => found.files?.(workspace, payload.change)));
}

export async function editsIn(file: Pick<ChangedFile, "text">): Promise<Edit[]> {
  const [before, after] = [await file.text("before"), await file.text("after")];
  return before === null || after === null ? [] : editsOf(diffLines(before, after));
}

export function ifThere<T>(reading: Promise<T>): Promise<T | undefined> {
  return unless(["NOT_FOUND", "INVALID_INPUT", "CONTENT_UNAVAILABLE", "NEWER_FORMAT"], reading);
}
