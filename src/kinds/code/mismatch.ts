import { indexChanges } from "./changes.ts";
import { type EntryChange, withoutRenames } from "./raw-diff.ts";
import { borrowRepository, withScratch } from "./scratch.ts";
import { copyIndex, requireNoConflict, stageWorkingTree } from "./staging.ts";
import type { Worktree } from "./worktree.ts";

/** The paths at which the whole working tree, or the index, is not `base` with `files` applied to it. */
export function pathsThatDiffer(
  worktree: Worktree,
  base: string | null,
  files: readonly EntryChange[],
  { staged = false } = {},
): Promise<string[]> {
  return withScratch(async (scratch) => {
    const index = await copyIndex(await borrowRepository(worktree, scratch), worktree, scratch);
    await requireNoConflict(index);
    const named = files.map(({ path }) => path);
    if (!staged) await stageWorkingTree(index, [], named);
    const found = outcomes(await indexChanges(index, base, []));
    const expected = outcomes(withoutRenames(files));
    const paths = new Set([...found.keys(), ...expected.keys()]);
    return [...paths].filter((path) => found.get(path) !== expected.get(path)).sort();
  });
}

function outcomes(changes: readonly EntryChange[]): Map<string, string> {
  return new Map(
    changes.map(({ path, after }) => [path, after ? `${after.mode} ${after.oid}` : "deleted"]),
  );
}
