import { fail, hasCode } from "../../base/errors.ts";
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
import { inFolder } from "./worktree.ts";

/** The files that either revision touches, as one of them leaves them. */
type Tree = Map<string, FileVersion | null>;

const originOf = ({ oldPath, path }: EntryChange) => oldPath ?? path;

/**
 * What the author changed between two revisions. The earlier one is first carried onto the later
 * one's base, so that a rebase alone shows nothing; `rebased` holds the texts that this made.
 */
export async function changesSince(workspace: Workspace, change: CodeChange, earlier: CodeChange) {
  if (change.hunksOnly || earlier.hunksOnly) {
    fail(
      "HUNKS_ONLY",
      "One of these revisions was imported with its hunks only.",
      "Read each whole: `countersign diff <revision>`.",
    );
  }
  const { ledger } = workspace;
  const [was, now, upstream] = await Promise.all([
    readFileList(ledger, earlier.files),
    readFileList(ledger, change.files),
    changesOfBase(workspace.place.root, earlier.baseCommit, change.baseCommit),
  ]);
  const rebased = new Map<BytesRef, Buffer>();
  const read = async (ref: BytesRef) => rebased.get(ref) ?? ledger.bytes(ref);
  const [before, after]: [Tree, Tree] = [new Map(), new Map()];
  const put = (tree: Tree, path: string, version: FileVersion | null) =>
    tree.set(path, version ?? tree.get(path) ?? null);

  const unpaired = new Map(now.map((file) => [originOf(file), file]));
  for (const file of was) {
    const moved = upstream.get(originOf(file));
    const origin = moved?.path ?? originOf(file);
    const later = unpaired.get(origin);
    unpaired.delete(origin);
    // It has left the change because the new base has it.
    if (!later && moved && isSameEntry(moved.after, file.after)) continue;
    const reviewed = later ? await carried(file, later.before, read, rebased) : file.after;
    put(before, file.oldPath ? file.path : origin, reviewed);
    put(after, later?.path ?? origin, later ? later.after : file.before);
  }
  for (const [origin, file] of unpaired) {
    put(before, origin, file.before);
    put(after, file.path, file.after);
  }
  return { files: await describeChanges(before, after, [...was, ...now], read), rebased };
}

/** By old path. It only refines the result, so a clone without these commits does without. */
async function changesOfBase(root: string, from: string | null, to: string | null) {
  if (!from || !to || from === to) return new Map<string, EntryChange>();
  const args = [
    "diff-tree",
    "-r",
    "--find-renames",
    ...RAW_DIFF,
    "--end-of-options",
    from,
    to,
    "--",
  ];
  const changes = await git(args, inFolder(root)).then(parseRawDiff, (error: unknown) => {
    if (hasCode(error, "GIT_FAILED", "GIT_MISSING")) return [];
    throw error;
  });
  return new Map(changes.map((change) => [originOf(change), change]));
}

async function carried(
  { before, after }: FileChange,
  onto: FileVersion | null,
  read: ReadBytes,
  rebased: Map<BytesRef, Buffer>,
): Promise<FileVersion | null> {
  const { entry, bytes } = await carryFile([before, after, onto], async ({ content }) =>
    content ? ifThere(read(content)) : undefined,
  );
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
