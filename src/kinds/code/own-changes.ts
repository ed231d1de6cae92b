import { askGit, type GitOptions } from "../../base/git.ts";
import { shortId } from "../../base/ids.ts";
import { ifThere } from "../../review/texts.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { blobSizes } from "./blobs.ts";
import { carryFile } from "./carry.ts";
import type { Changes } from "./changes.ts";
import { type Entry, type EntryChange, isBlob, isSameEntry, withoutRenames } from "./raw-diff.ts";
import type { FileChange, FileVersion } from "./schema.ts";
import { borrowRepository, type Git, run, withEnv } from "./scratch.ts";
import type { Snapshot } from "./snapshot.ts";
import { changesBetween, filesAt, listCommits } from "./trees.ts";
import { inFolder, type Worktree } from "./worktree.ts";

type Side = Entry | null;

export interface Period {
  /** Where both snapshots were taken to. */
  folder: string;
  /** Without a `head`, only the time is known, and the tree is taken to have been clean. */
  start: Omit<Snapshot, "head"> & Partial<Snapshot>;
  end: Snapshot;
  /** Whether the author can be the one who changed this file in the period. */
  mayBeOwn(path: string): boolean;
  /** What the author has proposed before, and nobody has accepted. */
  pending: FileChange[];
  /** What the author proposed from the working tree during the period, oldest first. */
  proposed: FileChange[];
}

/**
 * An author's pending work with the edits of one period added, committed or not. What was
 * uncommitted before, and what a pull or checkout brought, stays out, also within a file. `changed`
 * has the files that the period edited, and `continues` says whether any pending work is left.
 */
export async function ownChanges(
  ledger: Ledger,
  worktree: Worktree,
  period: Period,
): Promise<Changes & { changed: string[]; continues: boolean }> {
  const { start, end } = period;
  const repository = await borrowRepository(worktree, period.folder);
  const commits = await commitsMadeSince(repository, start, end.head);
  const base =
    start.head === undefined ? (commits.at(-1) ?? { parent: end.head }).parent : start.head;
  const moved = byPath(await changesBetween(repository, base, end.head));
  const [was, now] = [byPath(start.uncommitted), byPath(end.uncommitted)];
  const pending = byPath(withoutRenames(period.pending));
  const proposed = byPath(withoutRenames(period.proposed));
  await restoreBlobs(ledger, repository, [...pending.values(), ...proposed.values()]);
  const carry = (from: Side, to: Side, onto: Side) => carryIn(repository, from, to, onto);

  const paths = new Set([moved, was, now, pending, proposed].flatMap((each) => [...each.keys()]));
  const unknown = [...paths].filter((path) => !now.has(path) && !moved.has(path));
  const inBase = await filesAt(repository, unknown.length > 0 ? base : null, unknown);
  const changes: EntryChange[] = [];
  const changed: string[] = [];
  let continues = false;
  for (const path of paths) {
    const committed = now.has(path)
      ? (now.get(path)?.before ?? null)
      : afterOr(moved.get(path), inBase.get(path) ?? null);
    const current = afterOr(now.get(path), committed);
    // The commit's file without the commits of this period.
    let foundation = committed;
    for (const commit of commits) {
      const change = commit.changes.get(path);
      if (change) foundation = (await carry(change.after, change.before, foundation)).entry;
    }
    const atStart = moved.has(path) ? (moved.get(path)?.before ?? null) : committed;
    const untouched = afterOr(
      proposed.get(path),
      (await carry(atStart, foundation, afterOr(was.get(path), atStart))).entry,
    );

    const earlier = pending.get(path);
    const isKept = earlier && !isSameEntry(earlier.before, current);
    let own: Pick<EntryChange, "before" | "after"> | undefined = isKept ? earlier : undefined;
    continues ||= Boolean(isKept);
    if (!isSameEntry(untouched, current) && period.mayBeOwn(path)) {
      changed.push(path);
      const { entry, clean } = await carry(untouched, current, afterOr(own, foundation));
      if (own) own = { before: own.before, after: entry };
      // Edits to lines that are not committed can only be shown against those lines.
      else if (!earlier)
        own = clean ? { before: foundation, after: entry } : { before: untouched, after: current };
    }
    if (own && !isSameEntry(own.before, own.after))
      changes.push({ path, oldPath: null, before: bare(own.before), after: bare(own.after) });
  }
  const first = commits.at(-1);
  return { base: first ? first.parent : end.head, head: end.head, changes, changed, continues };
}

const byPath = <Change extends EntryChange>(changes: readonly Change[]) =>
  new Map(changes.map((change) => [change.path, change]));

const afterOr = (change: { after: Side } | undefined, otherwise: Side) =>
  change ? change.after : otherwise;

const bare = (side: Side) => side && { mode: side.mode, oid: side.oid };

/** Reflog entries for a commit that was written here, as against one that was fetched or moved to. */
const WRITTEN = /^(commit(?! \(merge\))|cherry-pick|revert|am)\b/;
const REPLAYED = /^[^:]*\((pick|continue|reword|edit|squash|fixup)\):/;

const linesOf = async (where: GitOptions, ...args: string[]): Promise<string[]> =>
  (await askGit(args, where))?.match(/.+/g) ?? [];

/**
 * The commits that were written in a worktree since a time, or nothing if it keeps no reflog. A
 * rebase keeps the author's date, which tells old commits from new ones.
 */
async function writtenSince(where: GitOptions, time: number) {
  const second = Math.floor(time / 1000);
  const format = ["--no-show-signature", "--date=unix", "--format=%H %gd %at %gs"];
  const reflog = await linesOf(where, "log", "--walk-reflogs", "-1000", ...format, "HEAD", "--");
  const written = new Set<string>();
  for (const line of reflog) {
    const [, id = "", at, authored, action = ""] =
      /^(\w+) \S*\{(\d+)\} (\d+) (.*)/.exec(line) ?? [];
    if (Number(at) < second) break;
    if (WRITTEN.test(action) || (REPLAYED.test(action) && Number(authored) >= second))
      written.add(id);
  }
  return reflog.length > 0 ? written : undefined;
}

/** Newest first. */
async function commitsMadeSince(repository: Git, start: Period["start"], head: string | null) {
  if (head === null || head === start.head) return [];
  const written = await writtenSince(repository, start.at);
  const recent = start.head ? [] : [`--max-age=${Math.floor(start.at / 1000)}`];
  const listed = await listCommits(repository, start.head ?? null, head, "--no-merges", ...recent);
  const commits = [];
  for (const { id, parents } of listed) {
    if (written && !written.has(id)) continue;
    const [parent = null] = parents;
    commits.push({ parent, changes: byPath(await changesBetween(repository, parent, id)) });
  }
  return commits;
}

/** The commits written since a time on branches that the worktree has left again, as ranges. */
export async function rangesLeftBehind({ root, head }: Worktree, time: number): Promise<string[]> {
  const where = inFolder(root);
  const written = await writtenSince(where, time);
  if (!head || !written?.size) return [];
  const format = "--format=%(objectname) %(refname:short)";
  const ranges = [];
  for (const line of await linesOf(
    where,
    "for-each-ref",
    format,
    `--no-merged=${head}`,
    "refs/heads",
  )) {
    const [tip = "", branch] = line.split(" ");
    if (!written.has(tip)) continue;
    const commits = await listCommits(where, head, tip, "--first-parent");
    const base = commits.findLast(({ id }) => written.has(id))?.parents[0];
    if (base) ranges.push(`${shortId(base)}..${branch}`);
  }
  return ranges;
}

async function carryIn(repository: Git, from: Side, to: Side, onto: Side) {
  if (isSameEntry(from, to) || isSameEntry(to, onto)) return { entry: onto, clean: true };
  const read = ({ oid }: Entry) => run(repository, ["cat-file", "blob", oid]);
  const carried = await carryFile([from, to, onto], read);
  if (carried.bytes) await writeBlob(repository, carried.bytes);
  return carried;
}

/** A revision's files are in the ledger, and not always in git. */
async function restoreBlobs(ledger: Ledger, repository: Git, files: EntryChange<FileVersion>[]) {
  const versions = files.flatMap(({ before, after }) => [before, after]).filter(isBlob);
  if (versions.length === 0) return;
  const known = await blobSizes(withEnv(repository, { GIT_NO_LAZY_FETCH: "1" }), versions);
  for (const { oid, content } of versions) {
    const bytes = content && !known.has(oid) && (await ifThere(ledger.bytes(content)));
    if (bytes) await writeBlob(repository, bytes);
  }
}

function writeBlob(repository: Git, bytes: Buffer) {
  return run(repository, ["hash-object", "-w", "--no-filters", "--stdin"], bytes);
}
