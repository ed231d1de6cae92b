import { fail, unless } from "../../base/errors.ts";
import { git } from "../../base/git.ts";
import { ifThere } from "../../review/texts.ts";
import { type BytesRef, sealBytes } from "../../store/ledger/content.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { carryFile } from "./carry.ts";
import { compare } from "./compare.ts";
import { readFileList } from "./file-list.ts";
import { type ReadBytes, withContents } from "./patch.ts";
import { byPath } from "./paths.ts";
import { type EntryChange, isSameEntry, parseRawDiff, RAW_DIFF, statusOfFile } from "./raw-diff.ts";
import type { CodeChange, FileChange, FileVersion } from "./schema.ts";
import type { Seen } from "./seen.ts";
import { inFolder } from "./worktree.ts";

/** The files that either revision touches, as one of them leaves them. */
type Tree = Map<string, FileVersion | null>;

const originOf = ({ oldPath, path }: EntryChange) => oldPath ?? path;

/** The texts that carrying a change onto a new base made, which the ledger does not hold. */
type Rebased = Map<BytesRef, Buffer>;

/** The changes that were not `seen`. A rebase alone shows nothing, unless it had a conflict. */
export async function changesSince(workspace: Workspace, change: CodeChange, seen: Seen[]) {
  const earlier = seen[0]?.change ?? change;
  if (change.hunksOnly || earlier.hunksOnly) {
    fail(
      "HUNKS_ONLY",
      "One of these revisions was imported with its hunks only.",
      "Read each whole: `countersign diff <revision>`.",
    );
  }
  const { ledger } = workspace;
  const [was, { now, starts, dropped, read, rebased }] = await Promise.all([
    readFileList(ledger, earlier.files),
    findStarts(workspace, change, seen),
  ]);
  const [before, after]: [Tree, Tree] = [new Map(), new Map()];
  const put = (tree: Tree, path: string, version: FileVersion | null) =>
    tree.set(path, version ?? tree.get(path) ?? null);

  for (const file of now) {
    const { path, version } = starts.get(file) ?? { path: originOf(file), version: file.before };
    put(before, path, version);
    put(after, file.path, file.after);
  }
  const taken = new Set([...before.keys(), ...after.keys()]);
  for (const file of dropped) {
    // A file that has left the change must not stand in for one that is in it.
    if (taken.has(file.path) || taken.has(originOf(file))) continue;
    put(before, file.path, file.after);
    put(after, originOf(file), file.before);
  }
  return { files: await describeChanges(before, after, [...was, ...now], read), rebased };
}

/** The files of `change` that hold a change which was not `seen`. */
export async function unseenFiles(workspace: Workspace, change: CodeChange, seen: Seen[]) {
  const { now, starts } = await findStarts(workspace, change, seen);
  return now.filter((file) => {
    const start = starts.get(file);
    return start?.path !== file.path || !isSameEntry(start.version, file.after);
  });
}

/**
 * Each file as it was last read, carried onto the base of `change`. The search goes back only while
 * the file is in every revision, so one that left the change and has returned counts as new.
 */
async function findStarts({ ledger, place }: Workspace, change: CodeChange, seen: Seen[]) {
  const now = await readFileList(ledger, change.files);
  const rebased: Rebased = new Map();
  const read = async (ref: BytesRef) => rebased.get(ref) ?? ledger.bytes(ref);
  const starts = new Map<FileChange, { path: string; version: FileVersion | null }>();
  const dropped: FileChange[] = [];

  let sought = new Map(now.map((file) => [originOf(file), file]));
  for (const earlier of seen) {
    if (sought.size === 0) break;
    const [was = [], upstream] = await Promise.all([
      ifThere(readFileList(ledger, earlier.change.files)),
      changesOfBase(place.root, earlier.change.baseCommit, change.baseCommit),
    ]);
    const unread = new Map<string, FileChange>();
    for (const [index, file] of was.entries()) {
      const moved = upstream.get(originOf(file));
      const origin = moved?.path ?? originOf(file);
      const later = sought.get(origin);
      if (!later) {
        const isInBase = moved && isSameEntry(moved.after, file.after);
        if (earlier === seen[0] && !isInBase) dropped.push(file);
      } else if (earlier.read === "all" || earlier.read.has(index)) {
        if (file.oldPath && file.path !== later.path) continue;
        const version = await carried(file, later.before, read, rebased);
        if (version === undefined) continue;
        starts.set(later, { path: file.oldPath ? file.path : origin, version });
      } else unread.set(origin, later);
    }
    sought = unread;
  }
  return { now, starts, dropped, read, rebased };
}

/** By old path. It only refines the result, so a clone without these commits does without. */
async function changesOfBase(root: string, from: string | null, to: string | null) {
  if (!from || !to || from === to) return new Map<string, EntryChange>();
  const args = ["diff-tree", "-r", "-M", ...RAW_DIFF, "--end-of-options", from, to, "--"];
  const listed = await unless(["GIT_FAILED", "GIT_MISSING"], git(args, inFolder(root)));
  const changes = listed ? parseRawDiff(listed) : [];
  return new Map(changes.map((change) => [originOf(change), change]));
}

/**
 * A file's change, made again on `onto`. Where the two collide, what was read is not what would
 * land, so the base has its way and those lines show again. Undefined if nothing of it carries.
 */
async function carried(
  { before, after }: FileChange,
  onto: FileVersion | null,
  read: ReadBytes,
  rebased: Rebased,
): Promise<FileVersion | null | undefined> {
  if (isSameEntry(before, onto)) return after;
  const { entry, bytes, clean } = await carryFile([before, onto, after], async ({ content }) =>
    content ? ifThere(read(content)) : undefined,
  );
  if (!clean && !bytes) return undefined;
  const stored = [after, onto].find((version) => version?.oid === entry?.oid);
  if (entry && stored) return { ...stored, mode: entry.mode };
  if (!entry || !bytes) return null;
  const { ref, hash } = sealBytes(bytes);
  rebased.set(ref, bytes);
  return { ...entry, size: bytes.length, hash, content: ref };
}

async function describeChanges(before: Tree, after: Tree, known: FileChange[], read: ReadBytes) {
  const sides = (path: string, oldPath: string | null) => ({
    path,
    oldPath,
    before: before.get(oldPath ?? path) ?? null,
    after: after.get(path) ?? null,
  });
  const changes = [...new Set([...before.keys(), ...after.keys()])]
    .map((path) => sides(path, null))
    .filter((change) => !isSameEntry(change.before, change.after));
  const counted = await withContents(changes, read, async (neutral, included, lacking) => [
    ...parseRawDiff(await compare(neutral, included, [...RAW_DIFF, "--numstat"])),
    ...lacking.map((change) => ({ ...change, additions: 0, deletions: 0 })),
  ]);

  const pathsThatAre = (trait: "binary" | "generated") =>
    new Set(known.filter((file) => file[trait]).flatMap((file) => [file.path, originOf(file)]));
  const [binary, generated] = [pathsThatAre("binary"), pathsThatAre("generated")];
  return counted.sort(byPath).map(
    (change): FileChange => ({
      ...change,
      ...sides(change.path, change.oldPath),
      status: statusOfFile(change),
      binary: binary.has(change.path),
      generated: generated.has(change.path),
    }),
  );
}
