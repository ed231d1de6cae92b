import { statSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { fail } from "../base/errors.ts";
import { findCheckout } from "../store/workspace/clone.ts";

/** The folder that an agent names as its own, if it is in the same repository as `cwd`. */
export async function worktreeNamed(cwd: string, given: string): Promise<string> {
  const folder = resolve(cwd, given);
  if (await isSameRepository(cwd, folder)) return folder;
  return fail(
    "INVALID_INPUT",
    `${given} is not a worktree of the repository at ${cwd}.`,
    "Name one that `git worktree list` shows there, or leave it out.",
  );
}

export async function isSameRepository(one: string, other: string): Promise<boolean> {
  const [ours, theirs] = await Promise.all([repositoryOf(one), repositoryOf(other)]);
  return ours !== undefined && ours === theirs;
}

async function repositoryOf(folder: string): Promise<string | undefined> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const checkout = await findCheckout(await realpath(folder));
  return checkout && realpath(checkout.commonDir);
}
