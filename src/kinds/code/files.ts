import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import type { Revision } from "../../review/events.ts";
import { findTarget } from "../../review/load.ts";
import { findSince, sinceInput } from "../../review/since.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { findMoves, move } from "./brief/moves.ts";
import { readDrafts, unseenDrafts } from "./drafts.ts";
import { readFileList } from "./file-list.ts";
import { hunkTextOf } from "./hunk-patch.ts";
import { codeKind } from "./kind.ts";
import type { ReadBytes } from "./patch.ts";
import { type CodeChange, codeChange, type FileChange, fileChange } from "./schema.ts";
import { seenSince } from "./seen.ts";
import { changesSince } from "./since.ts";

export const files = defineOperation({
  name: "code.files",
  summary: "List the files that a code revision changes",
  access: "read",
  input: z.object({
    revision: idInput.describe("One revision, or a proposal for its latest revision"),
    ...sinceInput,
  }),
  output: z.object({
    revisionId: z.string(),
    since: z.string().nullable().describe("The revision that `before` is from; null for the base"),
    files: z.array(
      fileChange.extend({
        beforeText: z.string().optional().describe("After a rebase: `before`, which is not stored"),
        hunkText: z.string().optional().describe("Its `hunks`, as a patch has them"),
      }),
    ),
    drafts: z.array(z.string()).describe("Lines that its commits change and later work takes back"),
  }),
  async run(call, input) {
    const { workspace } = call;
    const target = await findTarget(workspace, input.revision);
    const [revisionId, change] = [target.revision.id, changeOf(target.revision)];
    const earlier = findSince(call, target, input);
    if (!earlier) {
      const { ledger } = workspace;
      const listed = (await readFileList(ledger, change.files)).map(async (file) =>
        file.hunks ? { ...file, hunkText: await hunkTextOf(ledger, file) } : file,
      );
      const drafts = await readDrafts(ledger, change);
      return { revisionId, since: null, files: await Promise.all(listed), drafts };
    }
    const seen = await seenSince(call, { revision: earlier.id, onlyRead: input.sinceReview });
    const { files, rebased } = await changesSince(workspace, change, seen);
    const withText = (file: FileChange) => {
      const bytes = file.before?.content && rebased.get(file.before.content);
      return bytes ? { ...file, beforeText: bytes.toString() } : file;
    };
    const drafts = await unseenDrafts(workspace.ledger, change, seen);
    return { revisionId, since: earlier.id, files: files.map(withText), drafts };
  },
});

export const moves = defineOperation({
  name: "code.moves",
  summary: "List the blocks of lines that a code revision moves",
  access: "read",
  input: files.input,
  output: z.object({ moves: z.array(move) }),
  async run(call, input) {
    const { workspace } = call;
    const target = await findTarget(workspace, input.revision);
    const [change, earlier] = [changeOf(target.revision), findSince(call, target, input)];
    const seen =
      earlier && (await seenSince(call, { revision: earlier.id, onlyRead: input.sinceReview }));
    const round = seen && (await changesSince(workspace, change, seen));
    const listed = round?.files ?? (await readFileList(workspace.ledger, change.files));
    const read: ReadBytes = async (ref) => round?.rebased.get(ref) ?? workspace.ledger.bytes(ref);
    return { moves: await findMoves(listed, read) };
  },
});

export function changeOf({ subject, payload }: Revision): CodeChange {
  if (payload.kind === codeKind.name) return codeChange.parse(payload.change);
  return fail(
    "INVALID_INPUT",
    `${shortId(subject)} is a ${payload.kind} proposal, so it has no files.`,
    "Name a code proposal.",
  );
}
