import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { fail, hasCode, unless } from "../../../base/errors.ts";
import { foldersOf, fromNulSeparated, listPaths, pathspecs, toNulSeparated } from "../paths.ts";
import { type Entry, type EntryChange, isSameEntry, resultsOf } from "../raw-diff.ts";
import { borrowRepository, type Git, run, withEnv, withScratch } from "../scratch.ts";
import { copyIndex, requireNoConflict, stageWorkingTree, writeNewBlobs } from "../staging.ts";
import { indexChanges, treeOf } from "../trees.ts";
import type { Worktree } from "../worktree.ts";
import { blobCache } from "./blob-cache.ts";
import { withOwnEdits } from "./own-edits.ts";
import type { Version } from "./sources.ts";

/** The changes that the working files have already, and those that must be written. */
interface Update {
  toStage: EntryChange[];
  toWrite: EntryChange[];
  /** Working files that get a change among their own edits. */
  toMerge: Map<string, Version>;
}

/** How to bring `changes` into a checkout. Refuses if that would overwrite any other work. */
export function planUpdate(worktree: Worktree, changes: EntryChange[]): Promise<Update> {
  return withScratch(async (scratch) => {
    const repository = await borrowRepository(worktree, scratch);
    if (await isClearFor(repository, worktree, changes))
      return { toStage: [], toWrite: changes, toMerge: new Map() };
    return planAroundWork(() => copyIndex(repository, worktree, scratch), worktree, changes);
  });
}

/** The usual case: these paths are as committed, and nothing is staged. */
async function isClearFor(repository: Git, worktree: Worktree, changes: EntryChange[]) {
  const results = resultsOf(changes);
  const status = "status --porcelain -z -uno --no-renames --ignore-submodules=dirty --".split(" ");
  const listed = await run(repository, [...status, ...pathspecs([...results.keys()])]);
  if (fromNulSeparated(listed).some((line) => results.has(line.slice(3)))) return false;
  const staged = ["diff-index", "--cached", "--ita-invisible-in-index", "--name-only"];
  const head = await treeOf(repository, worktree.head);
  if ((await run(repository, [...staged, head, "--"])).length > 0) return false;
  for (const change of changes) if (await isOccupied(worktree, change, results)) return false;
  return true;
}

async function planAroundWork(
  newIndex: () => Promise<Git>,
  worktree: Worktree,
  changes: EntryChange[],
): Promise<Update> {
  const { staged, working } = await localWork(await newIndex(), worktree, changes);
  const results = resultsOf(changes);
  async function merged(change: EntryChange) {
    const [index, after] = [await newIndex(), working.get(change.path) ?? null];
    if (after) await writeNewBlobs(index, [{ ...change, after }]);
    return withOwnEdits(change, after, blobCache(index).bytes);
  }
  const folders = new Set(changes.flatMap(({ path, after }) => (after ? foldersOf(path) : [])));
  const isReplaced = ([path, version]: [string, Entry | null]) =>
    results.has(path)
      ? !isSameEntry(version, results.get(path) ?? null)
      : folders.has(path) || foldersOf(path).some((folder) => results.get(folder));

  const update: Update = { toStage: [], toWrite: [], toMerge: new Map() };
  const edited: string[] = [];
  for (const change of changes) {
    const { path, after } = change;
    const hasResult = (local: typeof staged) =>
      local.has(path) && isSameEntry(local.get(path) ?? null, after);
    if (hasResult(staged)) continue;
    if (hasResult(working)) update.toStage.push(change);
    else if (working.has(path)) {
      const both = await merged(change);
      if (!both) edited.push(path);
      else if (!isSameEntry(both, working.get(path) ?? null)) update.toMerge.set(path, both);
      update.toStage.push(change);
    } else if (await isOccupied(worktree, change, results)) edited.push(path);
    else update.toWrite.push(change);
  }
  if (edited.length > 0) {
    fail(
      "CONTENT_DIFFERS",
      `This checkout has other work in ${listPaths(edited)} that collides with the accepted change.`,
      "Stash that work, or land from another checkout. If it should replace the change, propose it.",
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
async function localWork(index: Git, worktree: Worktree, changes: EntryChange[]) {
  const versions = async () => resultsOf(await indexChanges(index, worktree.head, []));
  await requireNoConflict(index);
  const staged = await versions();
  const paths = changes.map(({ path }) => path);
  await stageWorkingTree(index, pathspecs(paths), paths);
  return { staged, working: await versions() };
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
  { toStage, toWrite, toMerge }: Update,
  commit: string,
): Promise<void> {
  // A git that is killed leaves a lock behind, or half a file.
  const steady = { ...repository, detached: true };
  if (toMerge.size > 0) await writeFiles(steady, toMerge);
  if (toStage.length > 0) {
    const entries = toStage.map(({ path, before, after }) =>
      after ? `${after.mode} ${after.oid}\t${path}` : `0 ${before?.oid}\t${path}`,
    );
    await run(steady, ["update-index", "-z", "--index-info"], toNulSeparated(entries));
  }
  await unless(["GIT_FAILED"], run(steady, ["update-index", "-q", "--refresh"]));
  if (toWrite.length > 0) {
    const from = await treeOf(repository, head);
    await run(steady, ["read-tree", "-m", "-u", "--no-recurse-submodules", from, commit]);
  }
  const ref = `refs/heads/${branch}`;
  await run(steady, ["update-ref", "-m", "countersign land", ref, commit, head ?? ""]);
}

/** Through an index of their own, so that git applies its filters and line-ending rules. */
function writeFiles(repository: Git, files: Map<string, Version>): Promise<void> {
  return withScratch(async (scratch) => {
    const index = withEnv(repository, { GIT_INDEX_FILE: join(scratch, "index") });
    const entries: string[] = [];
    for (const [path, { mode, oid, bytes }] of files) {
      if (bytes) await run(index, ["hash-object", "-w", "--stdin"], bytes);
      entries.push(`${mode} ${oid}\t${path}`);
    }
    await run(index, ["update-index", "-z", "--index-info"], toNulSeparated(entries));
    await run(index, ["checkout-index", "--all", "--force"]);
  });
}
