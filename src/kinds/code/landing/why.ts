import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { memoize } from "../../../base/memoize.ts";
import { lineRange } from "../../../review/events.ts";
import { hasWords, includesEdits } from "../../../review/lines.ts";
import { describeProposal } from "../../../review/proposal.ts";
import { proposalDetail } from "../../../review/schema.ts";
import { editsIn } from "../../../review/texts.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { ChangedFile, Side } from "../../../store/workspace/workspace.ts";
import { type EntryChange, isSameEntry } from "../raw-diff.ts";
import { argument, type FileChange } from "../schema.ts";
import { requireHistory } from "../shallow.ts";
import { textOf } from "../text.ts";
import { findWorktree, pathFromRoot } from "../worktree.ts";
import { keysOfChanges } from "./candidates.ts";
import { type History, withHistory } from "./history.ts";
import { readWorkingFile, type Sighting, searchFor, tokensIn } from "./line-search.ts";
import { blame, pastChanges, requirePast } from "./past.ts";
import { type Tokens, tokenize, tokensOf } from "./tokens.ts";

type Texts = Pick<ChangedFile, "text">;

export const why = defineOperation({
  name: "why",
  summary: "Find the accepted proposals behind a file or one of its lines",
  access: "read",
  local: true,
  input: z.object({ path: argument.min(1), line: z.int().positive().optional() }),
  output: z.object({
    path: z.string(),
    line: z.int().nullable(),
    commit: z.string().nullable().describe("The commit that brought the line"),
    proposals: z
      .array(proposalDetail)
      .describe("Newest first; `placedIn` is the accepted revision"),
    lines: z
      .array(lineRange.extend({ proposals: z.array(z.string()) }))
      .describe("For a file: its runs of lines, each with the proposals that wrote it, if any"),
    note: z.string().nullable().describe("Set when it cannot tell"),
  }),
  async run({ workspace, cwd }, { line, ...input }) {
    const worktree = await findWorktree(cwd);
    const path = await pathFromRoot(worktree, input.path);
    const now = await readWorkingFile(worktree.root, path);
    if (line !== undefined) requireLine(path, now, line);

    return withHistory(worktree, async (history) => {
      const past = await pastChanges(history, path);
      if (now === undefined && past.length === 0) noSuchFile(path);
      const names = new Set([path, ...past.map((change) => change.oldPath ?? change.path)]);
      const blamed = line === undefined ? undefined : await blame(history, path, line);
      if (line === undefined) await requirePast(worktree, history, path);
      if (blamed)
        await requireHistory(worktree, ["--no-walk", blamed.commit], "who wrote the line");
      const text = now ?? tokenize("");
      const sightings: Sighting[] = [{ text, line }];
      if (blamed?.bytes) sightings.push({ text: tokensIn(blamed.bytes), line: blamed.line });
      const commits = line === undefined ? past : [];
      const wasCommitted = committedIn(history, commits);
      const search = await searchFor(workspace, worktree.root, names, sightings);
      const candidates = await search.candidates(await keysOfChanges(history, commits));

      const proposals = new Map<string, z.output<typeof proposalDetail>>();
      const authors = text.lines.map((): string[] => []);
      for (const candidate of candidates) {
        const { review, revision, files } = candidate;
        if (proposals.has(review.id)) continue;
        const written = await search.linesWrittenBy(candidate);
        if (line === undefined) for (const each of written) authors[each]?.push(review.id);
        const file =
          files.find((each) => names.has(each.path)) ?? files.find((each) => each.oldPath === path);
        const texts = file && { text: (side: Side) => textOf(workspace.ledger, file, side) };
        if (written.length > 0 || (texts && (await wasCommitted(file, texts)))) {
          proposals.set(review.id, await describeProposal(workspace, review, revision));
        }
      }
      const what = line === undefined ? "any change to this file" : "this line";
      return {
        path,
        line: line ?? null,
        commit: blamed?.commit ?? null,
        proposals: [...proposals.values()],
        lines: line === undefined ? runsOf(text, authors) : [],
        note:
          proposals.size > 0
            ? null
            : `Countersign cannot tell: no accepted revision in this ledger matches ${what}.`,
      };
    });
  },
});

/** Joins the lines that have the same authors. A blank line neither starts nor ends a run. */
function runsOf(text: Tokens, authors: string[][]) {
  const runs: { start: number; end: number; proposals: string[] }[] = [];
  for (const [index, proposals] of authors.entries()) {
    if (tokensOf(text, index) === " ") continue;
    const last = runs.at(-1);
    if (last?.proposals.join() === proposals.join()) last.end = index + 1;
    else runs.push({ start: index + 1, end: index + 1, proposals });
  }
  return runs;
}

/** Tests whether one of a file's past commits made a revision's change to it. */
function committedIn(history: History, past: EntryChange[]) {
  const editsOfCommit = memoize(
    ({ before, after }) => `${before?.oid} ${after?.oid}`,
    (change: EntryChange) => editsIn({ text: (side) => history.text(change[side]) }),
  );
  return async (file: FileChange, texts: Texts) => {
    const isEqual = (change: EntryChange) =>
      change.path === file.path &&
      isSameEntry(change.before, file.before) &&
      isSameEntry(change.after, file.after);
    if (past.some(isEqual)) return true;
    const edits = past.length > 0 ? await editsIn(texts) : [];
    if (!edits.some(({ removed, added }) => hasWords(removed + added))) return false;
    for (const change of past) {
      if (includesEdits(await editsOfCommit(change), edits)) return true;
    }
    return false;
  };
}

function requireLine(path: string, text: Tokens | undefined, line: number): void {
  const count = (text ?? noSuchFile(path)).lines.length;
  if (line <= count) return;
  fail(
    "INVALID_INPUT",
    `${path} has no line ${line}; it has ${count}.`,
    "Count in the working file.",
  );
}

function noSuchFile(path: string): never {
  return fail("NOT_FOUND", `There is no file ${path}.`, "Paths start from the current folder.");
}
