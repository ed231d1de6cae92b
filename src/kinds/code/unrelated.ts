import { posix } from "node:path";
import { unless } from "../../base/errors.ts";
import { isOnDefaultBranch } from "./bases.ts";
import { historyOf } from "./landing/history.ts";
import { pathspecs } from "./paths.ts";
import { type Git, run } from "./scratch.ts";
import { type Commit, listCommits } from "./trees.ts";
import type { Worktree } from "./worktree.ts";

interface OwnWork {
  paths: readonly string[];
  /** The agent that proposes it, such as `claude-code`. */
  agent?: string;
}

/**
 * The default branch takes everyone's commits, often under one name, so a commit there belongs to a
 * proposal only if it touches one of its paths, credits its agent, or adds a file that imports one
 * of them or is imported by one. Gives the base moved past the other commits as far as it can be,
 * and the paths that only they touch.
 */
export async function unrelatedWork(
  index: Git,
  worktree: Worktree,
  base: string | null,
  own: OwnWork,
) {
  const isShared = worktree.head !== base && (await isOnDefaultBranch(worktree));
  const commits = isShared ? await commitsSince(index, worktree, base) : [];
  const added = commits.flatMap((commit) => commit.added);
  const isOwn = new Set([...own.paths, ...(await linkedTo(index, own.paths, added))]);
  const related = commits.filter(
    (commit) => commit.paths.some((path) => isOwn.has(path)) || credits(commit, own.agent),
  );
  const unrelated = related[0] ? commits.slice(0, commits.indexOf(related[0])) : commits;
  // After a pull that merged, the base is on another line of history than these commits.
  const leading = (commits[0]?.parents[0] ?? null) === base ? unrelated : [];
  const taken = new Set(related.flatMap(({ paths }) => paths));
  return {
    base: leading.at(-1)?.id ?? base,
    paths: new Set(commits.flatMap(({ paths }) => paths).filter((path) => !taken.has(path))),
    /** Those of the commit at HEAD, unless it merges. */
    latest: commits.slice(-1).flatMap(({ parents, paths }) => (parents.length > 1 ? [] : paths)),
  };
}

/** Oldest first, each with the paths in which it differs from its first parent. */
async function commitsSince(index: Git, worktree: Worktree, base: string | null) {
  const { head } = worktree;
  const commits = head ? await listCommits(index, base, head, "--first-parent", "--reverse") : [];
  const steps = commits.map(({ id, parents }) => [id, ...parents.slice(0, 1)]);
  const diffs = await historyOf(worktree, index).diffSteps(steps, []);
  return commits.map((commit, at) => {
    const changes = diffs[at] ?? [];
    const added = changes.filter(({ before }) => !before).map(({ path }) => path);
    return { ...commit, added, paths: changes.map(({ path }) => path) };
  });
}

function credits({ author, body }: Commit, agent = ""): boolean {
  const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const names = [author, ...(body.match(/(?<=^co-authored-by:)[^<\n]*/gim) ?? [])];
  return wordsIn(names.join()).includes(wordsIn(agent)[0] ?? "");
}

/** Those of `added` that name one of `own` as a module, or that one of `own` names. */
async function linkedTo(index: Git, own: readonly string[], added: readonly string[]) {
  const others = added.filter((path) => !own.includes(path));
  if (others.length === 0) return [];
  const named = new Set((await importsIn(index, own, others)).map(({ name }) => name));
  const naming = (await importsIn(index, others, own)).map(({ path }) => path);
  return [...naming, ...others.filter((path) => named.has(moduleName(path)))];
}

/** Empty for a name that would need escaping in a pattern. */
const moduleName = (path: string) => /^[\w-]+(?=\.|$)/.exec(posix.basename(path))?.[0] ?? "";

/** Where the working files at `paths` name one of `modules`, as in `./pay` or `import pay`. */
async function importsIn(index: Git, paths: readonly string[], modules: readonly string[]) {
  const names = modules.map(moduleName).filter(Boolean);
  if (names.length === 0 || paths.length === 0) return [];
  const pattern = `(/|(import|from|mod) \\.*)(${names.join("|")})([^[:alnum:]_-]|$)`;
  const grep = "grep --no-line-number --no-column --no-color -I -o -z -E -f - --".split(" ");
  const found = await unless(["GIT_FAILED"], run(index, [...grep, ...pathspecs(paths)], pattern));
  return [...String(found ?? "").matchAll(/^(.*)\0.*?([\w-]+)[^\w\n-]?$/gm)]
    .map(([, path = "", name = ""]) => ({ path, name }))
    .filter(({ path }) => paths.includes(path));
}
