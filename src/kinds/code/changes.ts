import { continuedBase, type Footing, forkPoint, namedBase, resolveRange } from "./bases.ts";
import { type EntryChange, leftOtherwise } from "./raw-diff.ts";
import type { Git } from "./scratch.ts";
import { copyIndex, requireNoConflict, stageWorkingTree } from "./staging.ts";
import { changesBetween, indexChanges } from "./trees.ts";
import { unrelatedWork } from "./unrelated.ts";
import type { Worktree } from "./worktree.ts";

/** Which change is meant. With nothing set, it is the working tree with its untracked files. */
export interface Selection {
  staged?: boolean;
  base?: string;
  range?: string;
  /** Relative to the root. */
  paths: readonly string[];
  /** Changes that are known already, with the folder of git objects that holds their files. */
  found?: Changes & { objects: string };
  /** The revision that this one follows, with its changes unless they are erased. */
  earlier?: Footing & { changes?: readonly EntryChange[] };
  /** The name of the agent that proposes. */
  agent?: string;
}

export interface Changes extends Footing {
  changes: EntryChange[];
  /** Untracked credential files. */
  leftOut?: string[];
  /** Files that other work has committed to the default branch. */
  unrelated?: string[];
}

/** Finds the base, and each path that differs from it. */
export async function findChanges(
  repository: Git,
  worktree: Worktree,
  scratch: string,
  { staged, base: ref, range, paths, earlier, agent }: Selection,
): Promise<Changes> {
  if (range !== undefined) {
    const { base, head } = await resolveRange(worktree, range);
    return { base, head, changes: await changesBetween(repository, base, head, paths) };
  }

  const { head } = worktree;
  const chosen = ref === undefined ? undefined : await namedBase(worktree, ref);
  const index = await copyIndex(repository, worktree, scratch);
  await requireNoConflict(index);
  const leftOut = staged ? [] : await stageWorkingTree(index, paths);
  const against = async (base: string | null) => ({
    base,
    head,
    leftOut,
    changes: await indexChanges(index, base, paths),
  });

  if (chosen) return against(chosen);
  if (earlier) {
    const base = await continuedBase(worktree, earlier);
    const { changes: before } = earlier;
    if (!before) return against(base);
    const without = async (own: readonly string[]) => {
      const other = await unrelatedWork(index, worktree, base, { paths: own, agent });
      if (other.paths.size === 0) return { ...(await against(base)), latest: [] };
      // An edit that is not committed yet is the author's, whoever changed the file before.
      for (const { path } of await indexChanges(index, head, paths)) other.paths.delete(path);
      const found = await against(other.base);
      const changes = found.changes.filter(({ path }) => !other.paths.has(path));
      return { ...found, changes, unrelated: [...other.paths], latest: other.latest };
    };
    const own = [...before.map(({ path }) => path), ...paths];
    const found = await without(own);
    // With nothing else to show, the author can only mean the commit that was just made.
    const news = [...leftOtherwise(found.changes, before), ...leftOtherwise(before, found.changes)];
    const isLatestMeant = news.length === 0 && found.latest.length > 0 && head !== earlier.head;
    return isLatestMeant ? without([...own, ...found.latest]) : found;
  }
  const uncommitted = await against(head);
  const fork = uncommitted.changes.length === 0 && !staged && (await forkPoint(worktree));
  return fork ? against(fork) : uncommitted;
}
