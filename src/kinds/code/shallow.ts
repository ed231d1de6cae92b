import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fail, unless } from "../../base/errors.ts";
import { git } from "../../base/git.ts";
import { inFolder, type Worktree } from "./worktree.ts";

/** The commits whose parents a shallow clone left out. Git shows each as if it had none. */
async function cutCommits({ objects }: Worktree): Promise<string[]> {
  const listed = await unless(["ENOENT"], readFile(join(dirname(objects), "shallow"), "utf8"));
  return listed?.match(/\w+/g) ?? [];
}

export async function isShallow(worktree: Worktree): Promise<boolean> {
  return (await cutCommits(worktree)).length > 0;
}

/** For a question that git answered with "none", as it also does when the answer was left out. */
export async function refuseIfShallow(worktree: Worktree, purpose: string): Promise<void> {
  if (await isShallow(worktree)) tooShallow(purpose);
}

/** Refuses if history is cut at one of the commits that `git rev-list` gives for `revisions`. */
export async function requireHistory(worktree: Worktree, revisions: string[], purpose: string) {
  const cut = await cutCommits(worktree);
  if (cut.length === 0) return;
  const ask = async (...args: string[]) => String(await git(args, inFolder(worktree.root)));
  const listed = await ask("rev-list", ...revisions, "--");
  for (const commit of cut.filter((id) => listed.includes(id))) {
    // A clone that is just deep enough lists the first commit too.
    if (/^tree \w+\nparent /.test(await ask("cat-file", "commit", commit))) tooShallow(purpose);
  }
}

function tooShallow(purpose: string): never {
  return fail(
    "SHALLOW_CLONE",
    `This clone is shallow, and lacks the history to tell ${purpose}.`,
    "Run `git fetch --unshallow`, then try again.",
  );
}
