import { realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { fail, hasCode, messageOf } from "../../base/errors.ts";
import { askGit, type GitOptions, git } from "../../base/git.ts";
import { pathWithin } from "../../base/paths.ts";

/** A git checkout, as it stood when it was found. */
export interface Worktree {
  root: string;
  /** The folder that the user's relative paths start from. */
  folder: string;
  index: string;
  objects: string;
  objectFormat: string;
  /** Null when HEAD is detached. */
  branch: string | null;
  /** Null before the first commit. */
  head: string | null;
}

export function inFolder(cwd: string, env?: NodeJS.ProcessEnv): GitOptions {
  return { cwd, env: { GIT_LITERAL_PATHSPECS: "1", ...env } };
}

export async function findWorktree(cwd: string): Promise<Worktree> {
  const options = inFolder(cwd);
  const questions = [
    "--is-inside-work-tree --show-object-format --show-cdup --git-path index --git-path objects",
    "--revs-only HEAD^{commit} --symbolic-full-name HEAD",
  ];
  const answers = await git(["rev-parse", ...questions.join(" ").split(" ")], options)
    .then((output) => output.toString().split("\n"))
    .catch((error: unknown) => {
      if (hasCode(error, "GIT_FAILED") && messageOf(error).includes("not a git repo")) return [];
      throw error;
    });
  const [inside, objectFormat = "", up = "", index = "", objects = "", head, name] = answers;
  if (inside !== "true") {
    fail(
      "NOT_A_REPOSITORY",
      `${cwd} is not inside a git working tree.`,
      "Run this in a checkout, name one with -C, or start one with `git init`.",
    );
  }
  const folder = await realpath(cwd);
  const from = (path: string) => resolve(folder, path);
  // Before the first commit, git leaves out the last two answers.
  const ref = name || (await askGit(["symbolic-ref", "--quiet", "HEAD"], options));
  return {
    root: from(up),
    folder,
    index: from(index),
    objects: from(objects),
    objectFormat,
    branch: ref && ref !== "HEAD" ? ref.replace("refs/heads/", "") : null,
    head: head || null,
  };
}

/** A path as the user typed it, relative to the root and with git's separator. */
export async function pathFromRoot(
  { root, folder }: Pick<Worktree, "root" | "folder">,
  typed: string,
): Promise<string> {
  const full = resolve(folder, typed);
  const real = (path: string) => realpath(path).catch(() => path);
  // The way into the repository may lead through a symlink; one inside it is a file like any other.
  for (const way of [full, join(await real(dirname(full)), basename(full)), await real(full)]) {
    const path = pathWithin(root, way);
    if (path) return path;
  }
  return fail("INVALID_INPUT", `${typed} is outside the repository.`, `Name paths under ${root}.`);
}
