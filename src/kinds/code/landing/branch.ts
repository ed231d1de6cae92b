import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fail } from "../../../base/errors.ts";
import { git } from "../../../base/git.ts";
import { inFolder, type Worktree } from "../worktree.ts";

/** What git leaves beside the index, or as a ref, until a command is finished. */
const FILES = { "rebase-apply/applying": "am", "rebase-apply": "rebase", "rebase-merge": "rebase" };
const REFS = { MERGE_HEAD: "merge", CHERRY_PICK_HEAD: "cherry-pick", REVERT_HEAD: "revert" };

/** The current branch, if a commit made now would stay on it. */
export async function branchToLandOn(worktree: Worktree): Promise<string> {
  for (const [file, command] of Object.entries(FILES)) {
    if (existsSync(join(dirname(worktree.index), file))) underWay(command);
  }
  const names = Object.keys(REFS).map((ref) => `${ref}\n`);
  const options = { ...inFolder(worktree.root), input: names.join("") };
  const found = String(await git(["cat-file", "--batch-check"], options)).split("\n");
  for (const [index, command] of Object.values(REFS).entries()) {
    if (!found[index]?.endsWith(" missing")) underWay(command);
  }
  return (
    worktree.branch ??
    fail(
      "DETACHED_HEAD",
      "HEAD is detached, so the commit would be on no branch.",
      "Nothing was committed. Run `git switch <branch>`, or `git switch --create <name>`.",
    )
  );
}

function underWay(command: string): never {
  return fail(
    "MERGE_CONFLICT",
    `A \`git ${command}\` is under way.`,
    `Nothing was committed. Run \`git ${command} --continue\` or \`git ${command} --abort\`.`,
  );
}
