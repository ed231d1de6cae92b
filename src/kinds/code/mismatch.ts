import { existsSync } from "node:fs";
import { join } from "node:path";
import { fromNulSeparated, toNulSeparated } from "./paths.ts";
import {
  type EntryChange,
  isBlob,
  leftOtherwise,
  parseRawDiff,
  withoutRenames,
} from "./raw-diff.ts";
import { borrowRepository, type Git, run, withScratch } from "./scratch.ts";
import { copyIndex, requireNoConflict, stageWorkingTree } from "./staging.ts";
import { DIFF, indexChanges } from "./trees.ts";
import type { Worktree } from "./worktree.ts";

/** The paths at which the whole working tree is not `base` with `files` applied to it. */
export function pathsThatDiffer(worktree: Worktree, base: string | null, files: EntryChange[]) {
  return withScratch(async (scratch) => {
    const index = await copyIndex(await borrowRepository(worktree, scratch), worktree, scratch);
    await requireNoConflict(index);
    await stopOverlooking(index);
    const named = files.map(({ path }) => path);
    await stageWorkingTree(index, [], named);
    const [found, expected] = [await indexChanges(index, base, []), withoutRenames(files)];
    // A proposal leaves out the edits inside a submodule, but a command reads them.
    const unstaged = parseRawDiff(await run(index, ["diff-files", ...DIFF]));
    const inside = unstaged.filter(({ after }) => after && !isBlob(after)).map(({ path }) => path);
    const paths = [...leftOtherwise(found, expected), ...leftOtherwise(expected, found), ...inside];
    return [...new Set(paths)].sort();
  });
}

/** A command also reads the files whose edits git is told to overlook. */
async function stopOverlooking(index: Git): Promise<void> {
  const listed = fromNulSeparated(await run(index, ["ls-files", "-z", "-v"]));
  const pathsLike = (start: RegExp) =>
    listed.filter((line) => start.test(line)).map((line) => line.slice(2));
  const overlooked = {
    "--no-assume-unchanged": pathsLike(/^[a-z]/),
    // A file outside a sparse checkout is not deleted.
    "--no-skip-worktree": pathsLike(/^s/i).filter((path) => existsSync(join(index.cwd, path))),
  };
  for (const [flag, paths] of Object.entries(overlooked)) {
    if (paths.length > 0)
      await run(index, ["update-index", "-z", flag, "--stdin"], toNulSeparated(paths));
  }
}
