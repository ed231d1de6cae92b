import { randomUUID } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { fail, hasCode } from "../../base/errors.ts";
import { limits } from "../../base/limits.ts";
import { isCredentialAt } from "../../trust/secrets/withheld.ts";
import { blobSizes } from "./blobs.ts";
import { fromNulSeparated, toNulSeparated } from "./paths.ts";
import { type EntryChange, isBlob, parseRawDiff, RAW_DIFF, SUBMODULE_MODE } from "./raw-diff.ts";
import { type Git, run, withEnv } from "./scratch.ts";
import type { Worktree } from "./worktree.ts";

const PACKED_FILES = 100;
const UPDATE = ["update-index", "-z", "--add", "--remove", "--replace"];

/** Git on a copy of the user's index, which is ours to change. */
export async function copyIndex(repository: Git, worktree: Worktree, scratch: string) {
  const copy = join(scratch, `index-${randomUUID()}`);
  // Git reads a file again if it is as new as the index, so the copy must keep the index's age.
  await cp(worktree.index, copy, { preserveTimestamps: true, dereference: true }).catch(
    (error: unknown) => {
      if (!hasCode(error, "ENOENT")) throw error;
    },
  );
  return withEnv(repository, { GIT_INDEX_FILE: copy });
}

export async function requireNoConflict(index: Git): Promise<void> {
  const [entry] = fromNulSeparated(await run(index, ["ls-files", "-z", "--unmerged"]));
  if (entry === undefined) return;
  fail(
    "MERGE_CONFLICT",
    `A merge is in conflict, in ${entry.slice(entry.indexOf("\t") + 1)}.`,
    "Resolve each conflict and `git add` the file, or abort the merge, then try again.",
  );
}

/**
 * Stages what `git add --all` would, but only hashes the files. Asked to write an object that the
 * user already has, git would touch the user's copy of it. Untracked credential files are left out
 * unless they are `named`, and are returned.
 */
export async function stageWorkingTree(index: Git, paths: readonly string[], named = paths) {
  const touched = parseRawDiff(
    await run(index, ["diff-files", ...RAW_DIFF, "--ignore-submodules=dirty", "--", ...paths]),
  );
  const { gone, edited } = groupPaths(touched);
  if (gone.length > 0) {
    await run(index, ["update-index", "-z", "--force-remove", "--stdin"], toNulSeparated(gone));
  }
  const untracked = fromNulSeparated(
    await run(index, ["ls-files", "-z", "--others", "--exclude-standard", "--", ...paths]),
  );
  const files = untracked.filter((path) => !path.endsWith("/"));
  requireFileCount(files.length);
  const leftOut = new Set<string>();
  for (const path of files) if (await isCredentialAt(join(index.cwd, path))) leftOut.add(path);
  for (const path of named) leftOut.delete(path);
  const stage = (some: string[]) =>
    run(index, [...UPDATE, "--info-only", "--stdin"], toNulSeparated(some));
  await stage([...edited, ...files.filter((path) => !leftOut.has(path))]);
  for (const nested of untracked.filter((path) => path.endsWith("/"))) {
    if (isLinkedWorktree(join(index.cwd, nested))) continue;
    // A nested repository is recorded by its commit. Until it has one, there is nothing to record.
    await stage([nested.slice(0, -1)]).catch((error: unknown) => {
      if (!hasCode(error, "GIT_FAILED")) throw error;
    });
  }
  return [...leftOut];
}

/** Such as those that Claude Code makes under `.claude/worktrees`. Each is proposed by itself. */
function isLinkedWorktree(folder: string): boolean {
  const dotGit = join(folder, ".git");
  const isFile = statSync(dotGit, { throwIfNoEntry: false })?.isFile() ?? false;
  return isFile && /[\\/]worktrees[\\/][^\\/]+$/.test(readFileSync(dotGit, "utf8"));
}

function groupPaths(touched: readonly EntryChange[]) {
  // A file that gave way to a nested repository goes first, and comes back as untracked.
  const isGone = ({ before, after }: EntryChange) =>
    !after || (after.mode === SUBMODULE_MODE && isBlob(before));
  return {
    gone: touched.filter(isGone).map(({ path }) => path),
    edited: touched.filter((change) => !isGone(change)).map(({ path }) => path),
  };
}

/** Writes the files that were only hashed. `index` is a fresh copy, so git converts them alike. */
export async function writeNewBlobs(index: Git, changes: readonly EntryChange[]): Promise<void> {
  const afters = changes.map(({ after }) => after).filter(isBlob);
  // A partial clone must not ask its remote for files that were written a moment ago.
  const known = await blobSizes(withEnv(index, { GIT_NO_LAZY_FETCH: "1" }), afters);
  const fresh = changes.filter(({ after }) => isBlob(after) && !known.has(after.oid));
  if (fresh.length === 0) return;
  // Git streams big files into one pack, which is quicker to read and remove than many files.
  const packing = fresh.length >= PACKED_FILES ? ["-c", "core.bigFileThreshold=1"] : [];
  const paths = toNulSeparated(fresh.map(({ path }) => path));
  await run(index, [...packing, ...UPDATE, "--stdin"], paths);
}

export function requireFileCount(count: number): void {
  if (count <= limits.filesInRevision) return;
  fail(
    "LIMIT_EXCEEDED",
    `The change holds at least ${count} files, over the limit of ${limits.filesInRevision}.`,
    "Nothing was stored. Add generated folders to .gitignore, or name some paths after `--`.",
  );
}
