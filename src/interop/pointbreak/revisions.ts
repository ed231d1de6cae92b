import { fail } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { limits, requireSize } from "../../base/limits.ts";
import { storeFileList } from "../../kinds/code/file-list.ts";
import { hasGeneratedName } from "../../kinds/code/generated.ts";
import { codeKind } from "../../kinds/code/kind.ts";
import { byPath } from "../../kinds/code/paths.ts";
import {
  type CodeChange,
  type FileChange,
  type FileVersion,
  fileVersion,
  type Hunk,
} from "../../kinds/code/schema.ts";
import { titleOfFiles } from "../../kinds/code/title.ts";
import { type Revision, revisionProposed } from "../../review/events.ts";
import { type BytesRef, sealBytes, sealTree } from "../../store/ledger/content.ts";
import type { Side } from "../../store/workspace/workspace.ts";
import {
  byId,
  commitOf,
  namedFirst,
  ofType,
  type SnapshotFile,
  type SourceEvent,
  type Typed,
} from "./format.ts";
import type { Translation } from "./translation.ts";

const IMPORTED =
  "This proposal came from Pointbreak, which records only hunks, so an imported revision cannot land. Names are as recorded there: a decision counts once the person who made it has imported it, and so signed it.";
const REMOVED = "Its diff was removed in Pointbreak.";

export type Revisions = Map<string, { revision: Revision; snapshot: SnapshotFile[] }>;

/** A revision continues the proposal of the first that it supersedes, and otherwise starts one. */
export async function addRevisions(out: Translation, events: SourceEvent[]): Promise<Revisions> {
  const captured = byId(ofType(events, "t:02"), ({ workObject }) => workObject.revision.id);
  const related = relationsIn(events);
  const predecessorsOf = ({ workObject }: Typed<"t:02">, id: string) =>
    [...new Set([...(workObject.supersedes ?? []), ...(related.get(id) ?? [])])].sort();

  const revisions: Revisions = new Map();
  for (const [id, each] of namedFirst(captured, predecessorsOf)) {
    const earlier = predecessorsOf(each, id).flatMap((one) => revisions.get(one)?.revision ?? []);
    const subject = earlier[0]?.subject ?? sha256(`pointbreak proposal ${id}`);
    const supersedes = earlier.filter((one) => one.subject === subject).map((one) => one.id);
    const snapshot = out.artifacts.snapshots.get(each.workObject.objectArtifactContentHash);
    const revision = await addRevision(out, each, snapshot, { subject, supersedes });
    revisions.set(id, { revision, snapshot: snapshot ?? [] });
  }
  return revisions;
}

function addRevision(
  out: Translation,
  { event, workObject: { revision, summary } }: Typed<"t:02">,
  snapshot: SnapshotFile[] | undefined,
  { subject, supersedes }: { subject: string; supersedes: string[] },
) {
  const files = filesOf(snapshot ?? [], (bytes) => out.keep(sealBytes(bytes)));
  const change: CodeChange = {
    files: storeFileList(files, (node) => out.keep(sealTree(node))),
    baseCommit: commitOf(revision.gitProvenance?.base),
    headCommit: commitOf(revision.gitProvenance?.target),
    hunksOnly: true,
  };
  const said = summary?.trim() ?? "";
  const fallback = files.length > 0 ? titleOfFiles(files) : "A revision with no files";
  const title = (said.split(/\r?\n/)[0] || fallback)
    .slice(0, limits.titleCharacters)
    .toWellFormed();
  const rest = said.slice(title.length).trim().toWellFormed();
  const paragraphs = [rest, !snapshot && REMOVED, IMPORTED];
  const total = (count: "additions" | "deletions") =>
    files.reduce((sum, file) => sum + file[count], 0);

  return out.add(event, revisionProposed, subject, (seal) => ({
    kind: codeKind.name,
    title: seal(title),
    description: seal(paragraphs.filter(Boolean).join("\n\n")),
    origin: seal("Pointbreak"),
    objectId: sha256(`pointbreak object ${revision.objectId}`),
    change,
    size: { files: files.length, additions: total("additions"), deletions: total("deletions") },
    evidence: [],
    supersedes,
  }));
}

/** Newer stores say what a revision replaces in events of their own, which can be withdrawn. */
function relationsIn(events: SourceEvent[]): Map<string, string[]> {
  const withdrawn = new Set(ofType(events, "t:22").map(({ relationClaimId }) => relationClaimId));
  const predecessors = new Map<string, string[]>();
  for (const { relationClaimId, successor, predecessor } of ofType(events, "t:21")) {
    if (withdrawn.has(relationClaimId)) continue;
    const known = predecessors.get(successor.revisionId) ?? [];
    predecessors.set(successor.revisionId, [...known, predecessor.revisionId]);
  }
  return predecessors;
}

const SIGNS = { context: " ", added: "+", removed: "-" };
const PREFIXES = { before: "old", after: "new" } as const;

type Keep = (bytes: Buffer) => BytesRef;

/** A snapshot's files, as a revision that holds only hunks lists them. */
function filesOf(snapshot: readonly SnapshotFile[], keep: Keep): FileChange[] {
  if (snapshot.length > limits.filesInRevision) {
    fail(
      "LIMIT_EXCEEDED",
      `A revision changes ${snapshot.length} files, over the limit of ${limits.filesInRevision}.`,
      "Nothing was imported. Import a copy of the store without that revision.",
    );
  }
  // Each line before a hunk takes a byte.
  const skipped = ({ hunks }: SnapshotFile) =>
    hunks.reduce((most, hunk) => Math.max(most, hunk.old_start, hunk.new_start), 0);
  const blanks = snapshot.reduce((sum, file) => sum + skipped(file), 0);
  requireSize("A revision, with its lines in place,", blanks, limits.capturedFileBytes);
  return snapshot.map((file) => fileOf(file, keep)).sort(byPath);
}

function fileOf(file: SnapshotFile, keep: Keep): FileChange {
  const { status, old_path, new_path } = file;
  const path = new_path ?? old_path ?? "";
  const rows = file.hunks.flatMap((hunk) => hunk.rows);
  const count = (wanted: string) => rows.filter(({ kind }) => kind === wanted).length;
  return {
    path,
    oldPath: status === "renamed" || status === "copied" ? old_path : null,
    status: status === "copied" ? "added" : status,
    binary: file.is_binary,
    generated: hasGeneratedName(path),
    additions: count("added"),
    deletions: count("removed"),
    before: status === "added" ? null : versionOf(file, "before", keep),
    after: status === "deleted" ? null : versionOf(file, "after", keep),
    hunks: file.hunks.map(
      (hunk): Hunk => ({
        before: startOf(hunk, "before"),
        after: startOf(hunk, "after"),
        signs: hunk.rows.map(({ kind }) => SIGNS[kind]).join(""),
      }),
    ),
  };
}

function versionOf(file: SnapshotFile, side: Side, keep: Keep): FileVersion {
  const lines: string[] = [];
  for (const hunk of file.hunks) {
    const start = startOf(hunk, side);
    for (const [index, { text }] of rowsOn(hunk, side).entries()) {
      // A row is one line, or it could pass for a patch's header.
      lines[start - 1 + index] = text.replaceAll("\n", "");
    }
  }
  const bytes = Buffer.from(lines.length > 0 ? `${lines.join("\n")}\n` : "");
  const oid = file[`${PREFIXES[side]}_oid`] ?? "";
  return {
    mode: fileVersion.shape.mode.catch("100644").parse(file[`${PREFIXES[side]}_mode`]),
    oid,
    size: bytes.length,
    hash: sha256(file.hunks.length > 0 ? bytes : oid),
    content: file.hunks.length > 0 ? keep(bytes) : null,
  };
}

function rowsOn({ rows }: SnapshotFile["hunks"][number], side: Side) {
  return rows.filter(({ kind }) => kind !== (side === "before" ? "added" : "removed"));
}

/** For a side with no lines, git names the line before. */
function startOf(hunk: SnapshotFile["hunks"][number], side: Side): number {
  const stated = hunk[`${PREFIXES[side]}_start`];
  return rowsOn(hunk, side).length > 0 ? Math.max(stated, 1) : stated + 1;
}

/** The text of some lines, if the hunks have them all. */
export function linesAt(file: SnapshotFile, side: Side, start: number, end: number) {
  for (const hunk of file.hunks) {
    const [first, rows] = [startOf(hunk, side), rowsOn(hunk, side)];
    if (start < first || end >= first + rows.length) continue;
    return rows
      .slice(start - first, end - first + 1)
      .map(({ text }) => text)
      .join("\n");
  }
  return undefined;
}
