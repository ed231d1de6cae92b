import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { revisionProposed } from "../../review/events.ts";
import { diffLines } from "../../review/lines.ts";
import { contentRef } from "../../store/ledger/content.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { patchBetween } from "./kind.ts";
import { exactText, findDocument } from "./load.ts";
import { findDocumentProposal } from "./propose.ts";
import { markWords } from "./words.ts";

const pair = z.object({
  before: idInput.describe("A version, or a proposal's revision"),
  after: idInput.optional().describe("Another; by default, the document's head"),
});

const span = z.object({ start: z.int(), end: z.int() }).describe("Lines from 0, without `end`");
const side = z.object({
  id: z.string(),
  title: z.string(),
  bodyRef: contentRef,
  marks: z
    .array(z.tuple([z.int(), z.int(), z.int()]))
    .describe("Changed words, as line, first column and end column, each from 0"),
});

export const compareVersions = defineOperation({
  name: "doc.compare",
  summary: "Compare two versions by line and by word",
  access: "read",
  input: pair,
  output: z.object({
    before: side,
    after: side,
    hunks: z.array(z.object({ before: span, after: span })),
  }),
  async run({ workspace }, input) {
    const { before, after } = await findPair(workspace, input);
    const old = await exactText(workspace.ledger, before.wording);
    const next = await exactText(workspace.ledger, after.wording);
    const diff = diffLines(old.body, next.body);
    const marks = markWords(diff);
    return {
      before: {
        id: before.id,
        title: old.title,
        bodyRef: before.wording.body,
        marks: marks.before,
      },
      after: { id: after.id, title: next.title, bodyRef: after.wording.body, marks: marks.after },
      hunks: diff.hunks,
    };
  },
});

export const diffVersions = defineOperation({
  name: "doc.diff",
  summary: "Read the change between two versions as a patch",
  access: "read",
  input: pair,
  output: z.object({ before: z.string(), after: z.string(), patch: z.string() }),
  async run({ workspace }, input) {
    const { before, after } = await findPair(workspace, input);
    const patch = await patchBetween(workspace, after.document, before.wording, after.wording);
    return { before: before.id, after: after.id, patch };
  },
});

async function findPair(workspace: Workspace, input: z.output<typeof pair>) {
  const before = await findWording(workspace, input.before);
  const after = await findWording(workspace, input.after ?? before.document);
  if (input.after || before.id !== after.id) return { before, after };
  // The head against itself says nothing, so it is compared with what it came from.
  const [parent] = findDocument(workspace, after.id).version.payload.parents;
  if (parent) return { before: await findWording(workspace, parent), after };
  return fail(
    "INVALID_INPUT",
    `${shortId(before.document)} has only one version.`,
    "Name a second version to compare it with.",
  );
}

async function findWording(workspace: Workspace, id: string) {
  if (lookUp(workspace.db, id).event?.type === revisionProposed.type) {
    const { revision, change } = await findDocumentProposal(workspace, id);
    return { id: revision.id, document: change.document, wording: change };
  }
  const { version } = findDocument(workspace, id);
  return { id: version.id, document: version.subject, wording: version.payload.content };
}
