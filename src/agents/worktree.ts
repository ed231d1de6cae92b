import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { fail } from "../base/errors.ts";
import { askGit } from "../base/git.ts";
import { inFolder } from "../kinds/code/worktree.ts";

/** The folder that an agent names as its own, if it is in the same repository as `cwd`. */
export async function worktreeNamed(cwd: string, given: string): Promise<string> {
  const folder = resolve(cwd, given);
  const [ours, theirs] = await Promise.all([repositoryOf(cwd), repositoryOf(folder)]);
  if (ours && ours === theirs) return folder;
  return fail(
    "INVALID_INPUT",
    `${given} is not a worktree of the repository at ${cwd}.`,
    "Name one that `git worktree list` shows there, or leave it out.",
  );
}

async function repositoryOf(folder: string): Promise<string | undefined> {
  try {
    const real = await realpath(folder);
    const shared = await askGit(["rev-parse", "--git-common-dir"], inFolder(real));
    return shared && (await realpath(resolve(real, shared)));
  } catch {
    return undefined;
  }
}
