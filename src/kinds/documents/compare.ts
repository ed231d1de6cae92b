import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import { align, type Budget, type Difference, lengthOf, type Span } from "../../review/align.ts";
import { revisionProposed } from "../../review/events.ts";
import { diffLines, type LineDiff } from "../../review/lines.ts";
import { contentRef } from "../../store/ledger/content.ts";
import { idInput } from "../../store/workspace/fields.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Side, Workspace } from "../../store/workspace/workspace.ts";
import { patchBetween } from "./kind.ts";
import { exactText, findDocument } from "./load.ts";
import { findDocumentProposal } from "./propose.ts";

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
    const { before: removed, after: added } = markWords(diff);
    return {
      before: { id: before.id, title: old.title, bodyRef: before.wording.body, marks: removed },
      after: { id: after.id, title: next.title, bodyRef: after.wording.body, marks: added },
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
  // Comparing the head with itself is empty, so it is compared with its parent.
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

const WORD_STEPS = 2_000_000;
const LONGEST_HUNK_CHARACTERS = 4_000_000;
/** A hunk that keeps a smaller share of its words is a rewrite, and reads better unmarked. */
const LEAST_KEPT = 0.25;

// A character of a script without spaces, a word, a run of spaces, or any other one character.
const TOKEN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}]){1,200}|[ \t]+|[^]/gu;

/** Changed characters of one line. All three count from 0, in UTF-16 units. */
export type Mark = [line: number, from: number, to: number];

/** The words that changed within the hunks, on each side. */
export function markWords(diff: LineDiff): Record<Side, Mark[]> {
  const budget = { steps: WORD_STEPS };
  const marked = diff.hunks
    .flatMap((hunk) => linePairs(hunk))
    .flatMap((part) => markPart(diff, part, budget) ?? []);
  return {
    before: marked.flatMap(({ before }) => before),
    after: marked.flatMap(({ after }) => after),
  };
}

/** A long hunk with as many lines on each side is usually a replacement made on every line. */
function linePairs(hunk: Difference): Difference[] {
  const length = lengthOf(hunk.before);
  if (length < 50 || length !== lengthOf(hunk.after)) return [hunk];
  const line = ({ start }: Span, index: number) => ({
    start: start + index,
    end: start + index + 1,
  });
  return Array.from({ length }, (_, index) => ({
    before: line(hunk.before, index),
    after: line(hunk.after, index),
  }));
}

function markPart(diff: LineDiff, part: Difference, budget: Budget) {
  const textOf = (side: Side) => diff[side].slice(part[side].start, part[side].end).join("");
  const [oldText, newText] = [textOf("before"), textOf("after")];
  if (budget.steps <= 0 || oldText.length + newText.length > LONGEST_HUNK_CHARACTERS) return;
  const [before, after] = [oldText.match(TOKEN), newText.match(TOKEN)];
  if (!before || !after) return;

  budget.steps -= before.length + after.length;
  const changes = joinedOverSpaces(align(unwrapped(before), unwrapped(after), budget), before);
  const kept = changes.reduce((left, change) => left - lengthOf(change.before), before.length);
  if (kept < LEAST_KEPT * Math.min(before.length, after.length)) return;
  const marksOn = (side: Side, tokens: string[]) =>
    toMarks(tokens, changes, side, part[side].start);
  return { before: marksOn("before", before), after: marksOn("after", after) };
}

/** Wrapping a paragraph anew changes no word. */
function unwrapped(tokens: string[]): string[] {
  return tokens.map((token) => (token === "\n" ? " " : token));
}

/** Two changed words with only a space between them read as one change. */
function joinedOverSpaces(changes: Difference[], before: string[]): Difference[] {
  const joined: Difference[] = [];
  for (const change of changes) {
    const last = joined.at(-1);
    if (last && change.before.start === last.before.end + 1 && before[last.before.end] === " ") {
      last.before.end = change.before.end;
      last.after.end = change.after.end;
    } else joined.push(change);
  }
  return joined;
}

function toMarks(tokens: string[], changes: Difference[], side: Side, firstLine: number): Mark[] {
  const changed = new Uint8Array(tokens.length);
  for (const change of changes) changed.fill(1, change[side].start, change[side].end);
  const marks: Mark[] = [];
  let [line, column] = [firstLine, 0];
  for (const [index, token] of tokens.entries()) {
    if (token === "\n") {
      [line, column] = [line + 1, 0];
      continue;
    }
    const last = marks.at(-1);
    const end = column + token.length;
    if (changed[index] && last?.[0] === line && last[2] === column) last[2] = end;
    else if (changed[index]) marks.push([line, column, end]);
    column = end;
  }
  return marks;
}
