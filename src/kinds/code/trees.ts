import type { GitOptions } from "../../base/git.ts";
import { fromNulSeparated, pathspecs } from "./paths.ts";
import { type Entry, parseRawDiff, RAW_DIFF } from "./raw-diff.ts";
import { run } from "./scratch.ts";

/** Git's commits and trees as data. A null commit stands for the empty tree. */

export const DIFF = [...RAW_DIFF, "--no-renames", "--ignore-submodules=none"];

export async function treeOf(repository: GitOptions, commit: string | null): Promise<string> {
  return commit ?? String(await run(repository, ["hash-object", "-t", "tree", "--stdin"])).trim();
}

export async function changesBetween(
  repository: GitOptions,
  from: string | null,
  to: string | null,
  paths: readonly string[] = [],
) {
  if (from === to) return [];
  const ends = [await treeOf(repository, from), await treeOf(repository, to)];
  return parseRawDiff(await run(repository, ["diff-tree", "-r", ...DIFF, ...ends, "--", ...paths]));
}

export async function indexChanges(
  index: GitOptions,
  base: string | null,
  paths: readonly string[],
) {
  const diff = ["diff-index", "--cached", "--ita-invisible-in-index", ...DIFF];
  return parseRawDiff(await run(index, [...diff, await treeOf(index, base), "--", ...paths]));
}

/** Every file of a commit, or at least those at `paths`. */
export async function filesAt(repository: GitOptions, commit: string | null, paths: string[] = []) {
  const list = commit && ["ls-tree", "-r", "-z", commit, "--", ...pathspecs(paths)];
  return new Map(
    (list ? fromNulSeparated(await run(repository, list)) : []).map((line) => {
      const tab = line.indexOf("\t");
      const [mode, , oid] = line.slice(0, tab).split(" ");
      return [line.slice(tab + 1), { mode, oid } as Entry];
    }),
  );
}

export type Commit = Awaited<ReturnType<typeof listCommits>>[number];

/** Those that `head` has and `base` lacks, each before its parents. `options` are of `rev-list`. */
export async function listCommits(
  repository: GitOptions,
  base: string | null,
  head: string,
  ...options: string[]
) {
  const format = ["--encoding=UTF-8", "--format=%x00%H%n%T%n%P%n%aN%n%ae%n%s%n%b%x00"];
  const ends = [head, ...(base ? [`^${base}`] : []), "--"];
  const listed = await run(repository, [
    "rev-list",
    "--topo-order",
    ...format,
    ...options,
    ...ends,
  ]);
  return [...String(listed).matchAll(/\0([^\0]*)\0/g)].map(([, fields = ""]) => {
    const [id = "", tree = "", parents, author = "", email = "", subject = "", ...body] =
      fields.split("\n");
    const message = { subject, body: body.join("\n").trim() };
    return { id, tree, parents: parents ? parents.split(" ") : [], author, email, ...message };
  });
}
