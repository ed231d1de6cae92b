import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { fail } from "../../base/errors.ts";
import { limits } from "../../base/limits.ts";
import { type Attributes, attributesOf } from "./attributes.ts";
import { blobSizes, type StoreBytes, type StoredBlob, storeBlobs } from "./blobs.ts";
import { type Changes, findChanges, type Selection } from "./changes.ts";
import { compare } from "./compare.ts";
import { findDrafts } from "./drafts.ts";
import { objectIdOf } from "./file-list.ts";
import { hasGeneratedName } from "./generated.ts";
import { historyOf } from "./landing/history.ts";
import { byPath, listPaths } from "./paths.ts";
import {
  type CountedChange,
  type Entry,
  type EntryChange,
  isBlob,
  parseRawDiff,
  RAW_DIFF,
  statusOfFile,
} from "./raw-diff.ts";
import type { FileChange } from "./schema.ts";
import { borrowRepository, neutralRepository, withScratch } from "./scratch.ts";
import { copyIndex, requireFileCount, writeNewBlobs } from "./staging.ts";
import type { Worktree } from "./worktree.ts";

export interface Capture extends Omit<Changes, "changes"> {
  objectId: string;
  /** Sorted by path. */
  files: FileChange[];
  drafts: string;
}

/** Takes a snapshot, and leaves the repository as it was. A refusal comes before any `store`. */
export function capture(
  worktree: Worktree,
  selection: Selection,
  store: StoreBytes,
): Promise<Capture> {
  return withScratch(async (scratch) => {
    const { found } = selection;
    const repository = await borrowRepository(worktree, scratch, found?.objects);
    const { changes, ...footing }: Changes =
      found ?? (await findChanges(repository, worktree, scratch, selection));
    await requireKnownPaths(worktree, selection.paths, changes);
    if (changes.length === 0) nothingToPropose(selection, footing.leftOut);
    // However the renames pair up, the list is at least as long as either side.
    requireFileCount(changes.filter(({ before }) => before).length);
    requireFileCount(changes.filter(({ after }) => after).length);

    if (!found && !selection.staged && selection.range === undefined) {
      await writeNewBlobs(await copyIndex(repository, worktree, scratch), changes);
    }
    const entries = changes.flatMap(({ before, after }) => [before, after]).filter(isBlob);
    const sizes = await blobSizes(repository, entries);
    requireBlobs(changes, sizes);

    const neutral = await neutralRepository(worktree.objectFormat, scratch);
    const pairing = compare(neutral, changes, [...RAW_DIFF, "--numstat"]).then(parseRawDiff);
    // Only where the renames decide whether the list fits must storing wait for them.
    if (changes.length > limits.filesInRevision) requireFileCount((await pairing).length);
    const [paired, blobs, attributes] = await Promise.all([
      pairing,
      storeBlobs(neutral, sizes, store),
      attributesOf(repository, changes),
    ]);
    const files = paired
      .map((change) => describeFile(change, blobs, attributes.get(change.path)))
      .sort(byPath);
    const drafts = await findDrafts(historyOf(worktree, repository), footing, changes);
    return { ...footing, objectId: objectIdOf(files), files, drafts };
  });
}

function describeFile(
  change: CountedChange,
  blobs: ReadonlyMap<string, StoredBlob>,
  { generated, filter }: Attributes = {},
): FileChange {
  const { path, before, after } = change;
  // A marker that the change itself adds must not fold a file that someone wrote.
  const marked = [before, after].every((side) => !side || blobs.get(side.oid)?.marked);
  const version = (side: Entry | null) => {
    if (!side) return null;
    const { size = 0, hash = side.oid, content = null } = blobs.get(side.oid) ?? {};
    return { ...side, size, hash, content };
  };
  return {
    ...change,
    status: statusOfFile(change),
    generated: generated ?? (marked || hasGeneratedName(path)),
    ...(filter && { filter }),
    binary: [before, after].some((side) => side && blobs.get(side.oid)?.binary),
    before: version(before),
    after: version(after),
  };
}

/** A mistyped path would otherwise leave its file out of the review without a word. */
async function requireKnownPaths(
  { root }: Worktree,
  paths: readonly string[],
  changes: readonly EntryChange[],
): Promise<void> {
  for (const named of paths) {
    if (await lstat(join(root, named)).catch(() => null)) continue;
    if (changes.some(({ path }) => path === named || path.startsWith(`${named}/`))) continue;
    fail(
      "NOT_FOUND",
      `There is no file or folder ${named}.`,
      "Paths are taken literally, starting from the current folder.",
    );
  }
}

export function sayLeftOut(paths: readonly string[]): string {
  return `Left out as credentials: ${listPaths(paths)}. Add such files to .gitignore, or name one's own path to take it in.`;
}

function nothingToPropose(
  { staged, range, paths, earlier }: Selection,
  leftOut: readonly string[] = [],
): never {
  const where = paths.length > 0 ? ` under ${paths.join(", ")}` : "";
  const refuse = (what: string, hint: string) =>
    fail("NOTHING_TO_PROPOSE", `${what}${where}.`, hint);
  if (leftOut.length > 0) return refuse("Only credential files have changed", sayLeftOut(leftOut));
  if (range !== undefined)
    return refuse(
      `${range} changes nothing`,
      "Name the older end first. If its commits undo each other, drop them or propose each alone.",
    );
  if (staged) return refuse("Nothing is staged", "Use `git add`, or leave out --staged.");
  return refuse(
    earlier ? "Nothing differs from the proposal's base" : "Nothing has changed",
    "Edit some files, or name commits with --base <ref> or --range <a..b>.",
  );
}

function requireBlobs(changes: readonly EntryChange[], sizes: ReadonlyMap<string, number>): void {
  const lost = changes.find(({ before, after }) =>
    [before, after].some((side) => isBlob(side) && !sizes.has(side.oid)),
  );
  if (!lost) return;
  fail(
    "FILES_CHANGED",
    `${lost.path} changed while it was being captured, or git has lost a version of it.`,
    "Nothing was stored. Try again once it is at rest; if this repeats, run `git fsck`.",
  );
}
