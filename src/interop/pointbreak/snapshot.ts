import { fail } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { limits, requireSize } from "../../base/limits.ts";
import { hasGeneratedName } from "../../kinds/code/generated.ts";
import { byPath } from "../../kinds/code/paths.ts";
import {
  type FileChange,
  type FileVersion,
  fileVersion,
  type Hunk,
} from "../../kinds/code/schema.ts";
import type { BytesRef } from "../../store/ledger/content.ts";
import type { Side } from "../../store/workspace/workspace.ts";
import type { SnapshotFile } from "./format.ts";

const SIGNS = { context: " ", added: "+", removed: "-" };
const PREFIXES = { before: "old", after: "new" } as const;

type Keep = (bytes: Buffer) => BytesRef;

/** A snapshot's files, as a revision that holds only hunks lists them. */
export function filesOf(snapshot: readonly SnapshotFile[], keep: Keep): FileChange[] {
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
