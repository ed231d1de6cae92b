import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import type { Revision } from "../../review/events.ts";
import { findTarget } from "../../review/load.ts";
import { findSince, sinceInput } from "../../review/since.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { findMoves, move } from "./brief/moves.ts";
import { unseenDrafts } from "./drafts.ts";
import { readFileList } from "./file-list.ts";
import { hunkTextOf } from "./hunk-patch.ts";
import { codeKind } from "./kind.ts";
import type { ReadBytes } from "./patch.ts";
import { type CodeChange, codeChange, type FileChange, fileChange } from "./schema.ts";
import { seenSince } from "./seen.ts";
import { changesSince } from "./since.ts";

export const revisionInput = idInput.describe(
  "One revision, or a proposal for its latest revision",
);

const filesInput = z.object({ revision: revisionInput, ...sinceInput });

export const files = defineOperation({
  name: "code.files",
  summary: "List the files that a code revision changes",
  access: "read",
  input: filesInput,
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
    const { ledger } = call.workspace;
    const { ids, change, seen, files, rebased } = await readRound(call, input);
    const withText = async (file: FileChange) => {
      if (file.hunks) return { ...file, hunkText: await hunkTextOf(ledger, file) };
      const bytes = file.before?.content && rebased?.get(file.before.content);
      return bytes ? { ...file, beforeText: bytes.toString() } : file;
    };
    const drafts = await unseenDrafts(ledger, change, seen);
    return { ...ids, files: await Promise.all(files.map(withText)), drafts };
  },
});

export const moves = defineOperation({
  name: "code.moves",
  summary: "List the blocks of lines that a code revision moves",
  access: "read",
  input: filesInput,
  output: z.object({ moves: z.array(move) }),
  async run(call, input) {
    const { files, rebased } = await readRound(call, input);
    const read: ReadBytes = async (ref) => rebased?.get(ref) ?? call.workspace.ledger.bytes(ref);
    return { moves: await findMoves(files, read) };
  },
});

/** A revision's files, whole or as they differ from an earlier revision. */
async function readRound(call: Call, input: z.output<typeof filesInput>) {
  const { workspace } = call;
  const target = await findTarget(workspace, input.revision);
  const [change, since] = [changeOf(target.revision), findSince(call, target, input)?.id ?? null];
  const seen = since ? await seenSince(call, { revision: since, onlyRead: input.sinceReview }) : [];
  const round = since
    ? await changesSince(workspace, change, seen)
    : { files: await readFileList(workspace.ledger, change.files), rebased: undefined };
  return { ids: { revisionId: target.revision.id, since }, change, seen, ...round };
}

export function changeOf({ subject, payload }: Revision): CodeChange {
  if (payload.kind === codeKind.name) return codeChange.parse(payload.change);
  return fail(
    "INVALID_INPUT",
    `${shortId(subject)} is a ${payload.kind} proposal, so it has no files.`,
    "Name a code proposal.",
  );
}
