import { basename } from "node:path";
import { askGit } from "../../base/git.ts";
import { limits } from "../../base/limits.ts";
import { plural } from "../../base/terminal.ts";
import type { Capture } from "./capture.ts";
import { listPaths } from "./paths.ts";
import type { FileChange } from "./schema.ts";
import { type Commit, listCommits } from "./trees.ts";
import { inFolder, type Worktree } from "./worktree.ts";

const VERBS = { added: "Add", modified: "Change", deleted: "Delete", renamed: "Rename to" };

/** The title that a change has unless it is given one, and where it comes from. */
export async function describeWork(worktree: Worktree, captured: Capture, range?: string) {
  const { base, head } = captured;
  const commits =
    base && head && base !== head
      ? await listCommits(inFolder(worktree.root), base, head, "--no-merges", "--reverse")
      : [];
  const title = titleOfCommits(commits, range ? undefined : worktree.branch);
  const place = `${range ?? worktree.branch ?? "detached HEAD"} in ${basename(worktree.root)}`;
  const authors = range ? await otherAuthors(worktree, commits) : [];
  return {
    title: fitTitle(title || titleOfFiles(captured.files)),
    origin: authors.length > 0 ? `${place}, by ${listPaths(authors, 3)}` : place,
  };
}

export function fitTitle(text: string): string {
  return text.slice(0, limits.titleCharacters).toWellFormed();
}

/** Several commits are named by their branch, or else by the first of them. */
function titleOfCommits([first, ...rest]: Commit[], branch?: string | null) {
  if (!first || rest.length === 0) return first?.subject;
  return branch ?? `${first.subject} (and ${plural(rest.length, "more commit")})`;
}

/** Every author's name, unless the commits are all the user's own. */
async function otherAuthors({ root }: Worktree, commits: Commit[]): Promise<string[]> {
  const own = await askGit(["config", "--get", "user.email"], inFolder(root));
  if (commits.every(({ email }) => email === own)) return [];
  return [...new Set(commits.map(({ author }) => author))];
}

export function titleOfFiles(files: readonly FileChange[]): string {
  const [status, other] = new Set(files.map((file) => file.status));
  const paths = files.map(({ path }) => path.replace(/\s+/g, " "));
  return `${VERBS[status && !other ? status : "modified"]} ${listPaths(paths, 2)}`;
}
