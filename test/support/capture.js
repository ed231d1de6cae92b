import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { capture } from "../../src/kinds/code/capture.ts";
import { makePatch } from "../../src/kinds/code/patch.ts";
import { findWorktree } from "../../src/kinds/code/worktree.ts";
import { sealBytes } from "../../src/store/ledger/content.ts";
import { scratchFolder } from "./folders.js";

/** Captures into memory. The result can also give its patch and the text of a file's version. */
export async function captured(folder, selection = {}, stored = new Map()) {
  const worktree = await findWorktree(folder);
  const result = await capture(worktree, { paths: [], ...selection }, async (bytes) => {
    const { ref } = sealBytes(bytes);
    stored.set(ref, bytes);
    return ref;
  });
  return {
    ...result,
    paths: result.files.map(({ path }) => path),
    text: (version) => stored.get(version.content).toString(),
    patch: () => makePatch(result.files, async (ref) => stored.get(ref)),
  };
}

const inOwnIndex = (root) => {
  const env = { ...process.env, GIT_INDEX_FILE: join(scratchFolder(), "index") };
  return (args, input) =>
    execFileSync("git", args, { cwd: root, env, input, encoding: "utf8", stdio: "pipe" }).trim();
};

/** The id of the tree that git itself would commit. */
export function workingTreeId(root, base) {
  const git = inOwnIndex(root);
  git(["read-tree", base ?? "--empty"]);
  git(["add", "--all"]);
  return git(["write-tree"]);
}

/** The id of the tree that `git apply` makes of `base`. */
export function patchedTreeId(root, base, patch) {
  const git = inOwnIndex(root);
  git(["read-tree", base ?? "--empty"]);
  git(["apply", "--cached"], patch);
  return git(["write-tree"]);
}
