import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { fail, hasCode, unless } from "../../../base/errors.ts";
import { indexChanges } from "../changes.ts";
import { foldersOf, listPaths, pathspecs, toNulSeparated } from "../paths.ts";
import { type Entry, type EntryChange, isSameEntry } from "../raw-diff.ts";
import { borrowRepository, type Git, run, withScratch } from "../scratch.ts";
import { copyIndex, requireNoConflict, stageWorkingTree } from "../staging.ts";
import type { Worktree } from "../worktree.ts";

/** The changes that the working files have already, and those that must be written. */
interface Update {
  toStage: EntryChange[];
  toWrite: EntryChange[];
}

/** How to bring `changes` into a checkout. Refuses if that would overwrite any other work. */
export async function planUpdate(worktree: Worktree, changes: EntryChange[]): Promise<Update> {
  const { staged, working } = await localWork(worktree, changes);
  const results = new Map(changes.map(({ path, after }) => [path, after]));
  const folders = new Set(changes.flatMap(({ path, after }) => (after ? foldersOf(path) : [])));
  const isReplaced = ([path, version]: [string, Entry | null]) =>
    results.has(path)
      ? !isSameEntry(version, results.get(path) ?? null)
      : folders.has(path) || foldersOf(path).some((folder) => results.get(folder));

  const update: Update = { toStage: [], toWrite: [] };
  const edited: string[] = [];
  for (const change of changes) {
    const { path, after } = change;
    const hasResult = (local: typeof staged) =>
      local.has(path) && isSameEntry(local.get(path) ?? null, after);
    if (hasResult(staged)) continue;
    if (hasResult(working)) update.toStage.push(change);
    else if (working.has(path) || (await isOccupied(worktree, change, results))) edited.push(path);
    else update.toWrite.push(change);
  }
  if (edited.length > 0) {
    fail(
      "CONTENT_DIFFERS",
      `This checkout has other work in ${listPaths(edited)}, which landing would overwrite.`,
      "Commit or stash that work, or land from another checkout.",
    );
  }
  const onlyStaged = [...staged].filter((each) => each[1] && isReplaced(each));
  if (onlyStaged.length > 0) {
    fail(
      "CONTENT_DIFFERS",
      `The index holds another version of ${listPaths(onlyStaged.map(([path]) => path))}, and landing would overwrite it.`,
      "See it with `git diff --staged`; `git restore --staged <file>` gives it up.",
    );
  }
  return update;
}

/** The versions that differ from HEAD: all in the index, and at least these paths' on disk. */
function localWork(worktree: Worktree, changes: EntryChange[]) {
  return withScratch(async (scratch) => {
    const index = await copyIndex(await borrowRepository(worktree, scratch), worktree, scratch);
    const versions = async () => {
      const differing = await indexChanges(index, worktree.head, []);
      return new Map(differing.map(({ path, after }) => [path, after]));
    };
    await requireNoConflict(index);
    const staged = await versions();
    const paths = changes.map(({ path }) => path);
    await stageWorkingTree(index, pathspecs(paths), paths);
    return { staged, working: await versions() };
  });
}

/** Git would replace an ignored file that stands where a new file goes, without a word. */
async function isOccupied(
  { root }: Worktree,
  { path, before }: EntryChange,
  results: ReadonlyMap<string, Entry | null>,
): Promise<boolean> {
  if (before || foldersOf(path).some((folder) => results.has(folder))) return false;
  return lstat(join(root, path)).then(
    (found) =>
      !found.isDirectory() || ![...results.keys()].some((other) => other.startsWith(`${path}/`)),
    (error: unknown) => !hasCode(error, "ENOENT"),
  );
}

/**
 * Updates the index and the files, and then the branch. After a kill in between, they hold exactly
 * what landing again would write.
 */
export async function moveBranch(
  repository: Git,
  { branch, head }: Worktree,
  { toStage, toWrite }: Update,
  commit: string,
): Promise<void> {
  // A git that is killed leaves a lock behind, or half a file.
  const steady = { ...repository, detached: true };
  if (toStage.length > 0) {
    const entries = toStage.map(({ path, before, after }) =>
      after ? `${after.mode} ${after.oid}\t${path}` : `0 ${before?.oid}\t${path}`,
    );
    await run(steady, ["update-index", "-z", "--index-info"], toNulSeparated(entries));
  }
  await unless(["GIT_FAILED"], run(steady, ["update-index", "-q", "--refresh"]));
  if (toWrite.length > 0) {
    const from = head ?? String(await run(repository, ["mktree"])).trim();
    await run(steady, ["read-tree", "-m", "-u", "--no-recurse-submodules", from, commit]);
  }
  const ref = `refs/heads/${branch}`;
  await run(steady, ["update-ref", "-m", "countersign land", ref, commit, head ?? ""]);
}
