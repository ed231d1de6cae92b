import type { EntryChange } from "./raw-diff.ts";
import { borrowRepository, withScratch } from "./scratch.ts";
import { copyIndex, requireNoConflict, stageWorkingTree, writeNewBlobs } from "./staging.ts";
import { indexChanges } from "./trees.ts";
import type { Worktree } from "./worktree.ts";

/** A working tree at one moment: its commit, and how its files differed from that. */
export interface Snapshot {
  /** In milliseconds since the epoch. */
  at: number;
  head: string | null;
  uncommitted: EntryChange[];
}

/** File versions that git does not have are written to `folder`, never to the repository. */
export function takeSnapshot(worktree: Worktree, folder: string): Promise<Snapshot> {
  return withScratch(async (scratch) => {
    const { head } = worktree;
    const at = Date.now();
    const repository = await borrowRepository(worktree, folder);
    const index = await copyIndex(repository, worktree, scratch);
    await requireNoConflict(index);
    await stageWorkingTree(index, []);
    const uncommitted = await indexChanges(index, head, []);
    if (uncommitted.length > 0)
      await writeNewBlobs(await copyIndex(repository, worktree, scratch), uncommitted);
    return { at, head, uncommitted };
  });
}
