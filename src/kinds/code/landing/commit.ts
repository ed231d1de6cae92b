import { join } from "node:path";
import { fail } from "../../../base/errors.ts";
import { askGit } from "../../../base/git.ts";
import { shortId } from "../../../base/ids.ts";
import { isAncestor } from "../bases.ts";
import { indexChanges } from "../changes.ts";
import { pathsThatDiffer } from "../mismatch.ts";
import { listPaths, toNulSeparated } from "../paths.ts";
import { type EntryChange, isSameEntry, withoutRenames } from "../raw-diff.ts";
import type { CodeChange, FileChange } from "../schema.ts";
import { type Git, run, withEnv, withScratch } from "../scratch.ts";
import { copyIndex, writeNewBlobs } from "../staging.ts";
import { inFolder, type Worktree } from "../worktree.ts";

/** Enough of a revision's paths to find the commit that completed it. */
const TRACED_PATHS = 100;

interface Landing extends Omit<CodeChange, "files"> {
  files: FileChange[];
  branch: string;
  proposalId: string;
  message: string;
}

/** Builds the commit in an index of its own, so that no other work and no hook can get into it. */
export function commitRevision(worktree: Worktree, landing: Landing) {
  const { root, head } = worktree;
  const changes = withoutRenames(landing.files);

  return withScratch(async (scratch) => {
    const noHooks = ["-c", `core.hooksPath=${join(scratch, "hooks")}`, "-c", "core.fsmonitor="];
    const repository = { ...inFolder(root), args: noHooks };
    const apart = { ...repository, args: [...noHooks, "-c", "core.splitIndex=false"] };
    const index = withEnv(apart, { GIT_INDEX_FILE: join(scratch, "index") });
    await run(index, ["read-tree", head ?? "--empty"]);
    await stage(index, changes);
    const pending = await indexChanges(index, head, []);
    if (head && pending.length === 0) {
      const paths = changes.slice(0, TRACED_PATHS).map(({ path }) => path);
      const commit = await askGit(["rev-list", "-1", head, "--", ...paths], repository);
      return { commit: commit || head, created: false };
    }
    await requireSameFiles(worktree, landing, pending);
    await requireSameBase(worktree, index, landing, pending);
    requireNothingOnlyStaged(await indexChanges(repository, head, []), pending);

    await writeNewBlobs(await copyIndex(apart, worktree, scratch), pending);
    const tree = String(await run(index, ["write-tree"])).trim();
    const signs = await askGit(["config", "--type=bool", "commit.gpgSign"], repository);
    const options = [...(head ? ["-p", head] : []), ...(signs === "true" ? ["-S"] : [])];
    const commit = String(
      await run(repository, ["commit-tree", ...options, tree], landing.message),
    ).trim();
    // The index goes first: it is the likelier to be locked, and then nothing has moved.
    await stage(repository, pending);
    const ref = `refs/heads/${landing.branch}`;
    await run(repository, ["update-ref", "-m", "countersign land", ref, commit, head ?? ""]);
    await askGit([...noHooks, "update-index", "-q", "--refresh"], repository);
    return { commit, created: true };
  });
}

function stage(index: Git, changes: readonly EntryChange[]) {
  const entries = changes.map(({ path, before, after }) =>
    after ? `${after.mode} ${after.oid}\t${path}` : `0 ${before?.oid}\t${path}`,
  );
  return run(index, ["update-index", "-z", "--index-info"], toNulSeparated(entries));
}

async function requireSameFiles(worktree: Worktree, landing: Landing, pending: EntryChange[]) {
  const { files, staged, proposalId } = landing;
  const own = new Set(withoutRenames(files).map(({ path }) => path));
  const differing = await pathsThatDiffer(worktree, worktree.head, pending, { staged });
  const paths = differing.filter((path) => own.has(path));
  if (paths.length === 0) return;
  fail(
    "CONTENT_DIFFERS",
    `The ${staged ? "index" : "working tree"} differs from the accepted revision in ${listPaths(paths)}.`,
    `Nothing was committed. Undo those edits, or have them reviewed: countersign propose --revises ${shortId(proposalId)}`,
  );
}

/** Landing stages its files, which would replace a version that nothing but the index holds. */
function requireNothingOnlyStaged(staged: EntryChange[], pending: EntryChange[]): void {
  const landing = new Map(pending.map(({ path, after }) => [path, after]));
  const folders = new Set(pending.flatMap(({ path, after }) => (after ? foldersOf(path) : [])));
  const isReplaced = ({ path, after }: EntryChange) =>
    landing.has(path)
      ? !isSameEntry(after, landing.get(path) ?? null)
      : folders.has(path) || foldersOf(path).some((folder) => landing.get(folder));
  const paths = staged.filter((each) => each.after && isReplaced(each)).map(({ path }) => path);
  if (paths.length === 0) return;
  fail(
    "CONTENT_DIFFERS",
    `The index holds another version of ${listPaths(paths)}, and landing would overwrite it.`,
    "Nothing was committed. See it with `git diff --staged`; `git restore --staged <file>` gives it up.",
  );
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Each file must start from the revision's base, or from what its author had committed by then. */
async function requireSameBase(
  worktree: Worktree,
  index: Git,
  landing: Landing,
  pending: EntryChange[],
) {
  const { files, headCommit, proposalId } = landing;
  const startsOf = (changes: readonly EntryChange[]) =>
    new Map(changes.map(({ path, before }) => [path, before]));
  const continues = headCommit && (await isAncestor(worktree, headCommit, "HEAD"));
  const atBase = startsOf(withoutRenames(files));
  const atHead = startsOf(continues ? await indexChanges(index, headCommit, []) : []);
  const isKnown = ({ path, before }: EntryChange) =>
    atBase.has(path) &&
    [atBase.get(path), atHead.get(path)].some(
      (start) => start !== undefined && isSameEntry(start, before),
    );
  const paths = pending.filter((change) => !isKnown(change)).map(({ path }) => path);
  if (paths.length === 0) return;
  fail(
    "STALE_BASE",
    `Commits made since the revision change ${listPaths(paths)}, and landing it would undo them.`,
    `Nothing was committed. Take in their changes, then run: countersign propose --revises ${shortId(proposalId)}`,
  );
}
