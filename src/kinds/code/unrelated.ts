import { git } from "../../base/git.ts";
import { isOnDefaultBranch } from "./bases.ts";
import { fromNulSeparated } from "./paths.ts";
import { inFolder, type Worktree } from "./worktree.ts";

/**
 * The default branch takes everyone's commits, often under one name, so a commit there belongs to a
 * proposal only if it touches one of its `own` paths. Gives the base moved past the other commits
 * as far as it can be, and the paths that only they touch.
 */
export async function unrelatedWork(
  worktree: Worktree,
  base: string | null,
  own: readonly string[],
) {
  const isOwn = new Set(own);
  const isShared = worktree.head !== base && (await isOnDefaultBranch(worktree));
  const commits = isShared ? await commitsSince(worktree, base) : [];
  const related = commits.filter(({ paths }) => paths.some((path) => isOwn.has(path)));
  const unrelated = related[0] ? commits.slice(0, commits.indexOf(related[0])) : commits;
  // After a pull that merged, the base is on another line of history than these commits.
  const leading = commits[0]?.parent === base ? unrelated : [];
  const taken = new Set(related.flatMap(({ paths }) => paths));
  return {
    base: leading.at(-1)?.id ?? base,
    paths: new Set(commits.flatMap(({ paths }) => paths).filter((path) => !taken.has(path))),
  };
}

/** Oldest first, each with the paths in which it differs from its first parent. */
async function commitsSince({ root, head }: Worktree, base: string | null) {
  if (head === null) return [];
  const list = ["rev-list", "--first-parent", "--parents", "--reverse", head];
  const listed = await git([...list, ...(base ? [`^${base}`] : []), "--"], inFolder(root));
  const pairs = (listed.toString().match(/.+/g) ?? []).map((line) => line.split(" ", 2));
  const input = pairs.map((pair) => `${pair.join(" ")}\n`).join("");
  const diff = "diff-tree --stdin --always --root -r -z --name-only --ignore-submodules=none";
  const output = await git(diff.split(" "), { ...inFolder(root), input });

  const commits: { id: string; parent: string | null; paths: string[] }[] = [];
  for (const field of fromNulSeparated(output)) {
    const [id, parent = null] = pairs[commits.length] ?? [];
    if (field === id) commits.push({ id, parent, paths: [] });
    else commits.at(-1)?.paths.push(field);
  }
  return commits;
}
