import { realpath } from "node:fs/promises";
import { fail } from "../../base/errors.ts";
import type { BytesRef } from "../../store/ledger/content.ts";
import type { Call, SubjectKind } from "../../store/workspace/workspace.ts";
import { baseFile } from "./base-files.ts";
import { briefPatch } from "./brief/patch.ts";
import { draftsPreamble, readDrafts, unseenDrafts } from "./drafts.ts";
import { readFileList } from "./file-list.ts";
import { patchOfHunks } from "./hunk-patch.ts";
import { opposedBy } from "./landing/objections.ts";
import { overruledBy } from "./landing/overruled.ts";
import { isSpentHere, statusOf, toLand } from "./landing/status.ts";
import { findOverlaps } from "./overlaps.ts";
import { makePatch, type Patch } from "./patch.ts";
import { listPaths } from "./paths.ts";
import { type CodeChange, canLand, codeChange, type FileChange } from "./schema.ts";
import { seenSince } from "./seen.ts";
import { changesSince } from "./since.ts";
import { addedLines, firstEdits, textOf } from "./text.ts";
import { pathFromRoot } from "./worktree.ts";

/** Every `propose` and every reading of a proposal compares this much. */
const GIST_BYTES = 400_000;

export const codeKind: SubjectKind<CodeChange> = {
  name: "code",
  steps: {
    revise: "propose --revises",
    applySuggestion: "apply",
    reviseTool: "propose",
    onceAccepted: "You may commit exactly this change.",
  },
  change: codeChange,
  canLand,
  overruledBy,
  opposedBy,
  landing: { toLand, overlaps: findOverlaps, statusOf, isSpent: isSpentHere },

  async diff(call, change, brief) {
    const { ledger } = call.workspace;
    const files = await readFileList(ledger, change.files);
    if (!change.hunksOnly) return patchOf(call, files, await readDrafts(ledger, change), brief);
    call.report("This revision was imported with its hunks only, so it cannot expand or land.");
    return reportingOmitted(call, await patchOfHunks(ledger, files));
  },

  async diffSince(call, change, since, brief) {
    const seen = await seenSince(call, since);
    const { files, rebased } = await changesSince(call.workspace, change, seen);
    return patchOf(
      call,
      files,
      await unseenDrafts(call.workspace.ledger, change, seen),
      brief,
      rebased,
    );
  },

  async locate(call, change, at) {
    const { ledger } = call.workspace;
    const file = await findFile(call, change, at.path);
    if ("bytes" in file)
      return { path: file.path, side: at.side ?? "after", text: file.bytes?.toString() ?? null };
    const side = at.side ?? (file.after ? "after" : "before");
    const content = file.binary ? null : file[side]?.content;
    return { path: file.path, side, text: content ? String(await ledger.bytes(content)) : null };
  },

  async files({ ledger }, change) {
    return (await readFileList(ledger, change.files)).map((file) => ({
      path: file.path,
      oldPath: file.oldPath,
      outcome: file.after && `${file.after.mode} ${file.after.hash}`,
      text: (side) => textOf(ledger, file, side),
    }));
  },

  async searchText({ ledger }, change) {
    const files = await readFileList(ledger, change.files);
    return [...pathsIn(files), await addedLines(ledger, files)].join("\n");
  },

  async gist({ ledger }, change) {
    const files = await readFileList(ledger, change.files);
    return { text: "", paths: pathsIn(files), edits: await firstEdits(ledger, files, GIST_BYTES) };
  },
};

function pathsIn(files: FileChange[]): string[] {
  return files.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : path));
}

async function patchOf(
  { workspace, report }: Call,
  files: FileChange[],
  drafts: string[],
  brief = false,
  unstored?: ReadonlyMap<BytesRef, Buffer>,
) {
  for (const { path, filter } of files) {
    if (filter)
      report(`${path} is shown as git's ${filter} filter stores it, not as it is on disk.`);
  }
  const read = async (ref: BytesRef) => unstored?.get(ref) ?? workspace.ledger.bytes(ref);
  const made = await (brief ? briefPatch(files, read, report) : makePatch(files, read));
  const patch = reportingOmitted({ report }, made);
  return Buffer.concat([draftsPreamble(drafts), patch]);
}

function reportingOmitted({ report }: Pick<Call, "report">, { bytes, omitted }: Patch) {
  for (const path of omitted)
    report(`The patch leaves out ${path}: it was too large to store, or is erased or lost.`);
  return bytes;
}

/** Takes a path from the root, as results give it, or else one from the caller's folder. */
async function findFile(
  { workspace, cwd, admit }: Pick<Call, "workspace" | "cwd" | "admit">,
  change: CodeChange,
  typed?: string,
) {
  const files = await readFileList(workspace.ledger, change.files);
  const hint = `It changes ${listPaths(files.map(({ path }) => path))}.`;
  if (typed === undefined) fail("INVALID_INPUT", "A line of code needs its file.", hint);
  const changed = (name: string) =>
    files.find(({ path }) => path === name) ?? files.find(({ oldPath }) => oldPath === name);
  // A token of a shared server gives no access to the files of the machine that it runs on.
  const unchanged = async (path: string) => {
    const file = admit ? undefined : await baseFile(workspace, change, path);
    return file && { path, ...file };
  };
  const { root } = workspace.place;
  const fromFolder = async () => pathFromRoot({ root, folder: await realpath(cwd) }, typed);
  return (
    changed(typed) ??
    changed(await fromFolder()) ??
    (await unchanged(typed)) ??
    (await unchanged(await fromFolder())) ??
    fail("NOT_FOUND", `This revision does not change ${typed}.`, hint)
  );
}
