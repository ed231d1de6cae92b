import { unless } from "../../base/errors.ts";
import { git } from "../../base/git.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { isBinary } from "./blobs.ts";
import { fromNulSeparated } from "./paths.ts";
import type { CodeChange } from "./schema.ts";
import { inFolder } from "./worktree.ts";

// The ledger holds only the files that a revision changes. The others are read from the clone.

const READ_BYTES = 2 * 1024 * 1024;

export async function basePaths(workspace: Workspace, change: CodeChange): Promise<string[]> {
  return listBase(workspace, change, ["-r", "--name-only"]);
}

/** `bytes` is null if it is binary or too large. */
export async function baseFile(workspace: Workspace, change: CodeChange, path: string) {
  if (path === "" || path.includes("\0")) return undefined;
  const [entry = ""] = await listBase(workspace, change, ["--long"], path);
  const [, oid, size, name] = /^\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(entry) ?? [];
  if (!oid || name !== path) return undefined;
  const bytes = Number(size) <= READ_BYTES && (await ask(workspace, ["cat-file", "blob", oid]));
  return { bytes: bytes && !isBinary(bytes) ? bytes : null };
}

async function listBase(
  workspace: Workspace,
  { baseCommit }: CodeChange,
  options: string[],
  ...paths: string[]
) {
  // It comes from the ledger, so it must not be read as an option or a branch.
  if (!baseCommit || !/^[\da-f]{40,64}$/.test(baseCommit)) return [];
  const command = ["ls-tree", "-z", "--full-tree", ...options, baseCommit, "--", ...paths];
  return fromNulSeparated((await ask(workspace, command)) ?? Buffer.alloc(0));
}

function ask({ place }: Workspace, args: string[]) {
  const options = inFolder(place.root, { GIT_NO_REPLACE_OBJECTS: "1" });
  return unless(["GIT_FAILED", "GIT_MISSING"], git(args, options));
}
