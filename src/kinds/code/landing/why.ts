import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { fail, hasCode } from "../../../base/errors.ts";
import { memoize } from "../../../base/memoize.ts";
import { bareLinesOf, hasWords, includesEdits } from "../../../review/lines.ts";
import { describeProposal } from "../../../review/proposal.ts";
import { proposalDetail } from "../../../review/schema.ts";
import { editsIn } from "../../../review/texts.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { ChangedFile } from "../../../store/workspace/workspace.ts";
import { type EntryChange, isSameEntry } from "../raw-diff.ts";
import { argument, type FileChange } from "../schema.ts";
import { requireHistory } from "../shallow.ts";
import { textOf } from "../text.ts";
import { findWorktree, pathFromRoot } from "../worktree.ts";
import { acceptedFinder, oldestFirst } from "./accepted.ts";
import { keys } from "./accepted-view.ts";
import { keysOfChanges } from "./candidates.ts";
import { type History, withHistory } from "./history.ts";
import { blame, pastChanges, requirePast } from "./past.ts";
import { type Sighting, wrote } from "./wrote.ts";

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
    note: z.string().nullable().describe("Set when it cannot tell"),
  }),
  async run({ workspace, cwd }, { line, ...input }) {
    const worktree = await findWorktree(cwd);
    const path = await pathFromRoot(worktree, input.path);
    const text = await readWorkingFile(worktree.root, path);
    if (line !== undefined) requireLine(path, text, line);

    return withHistory(worktree, async (history) => {
      const past = await pastChanges(history, path);
      if (text === undefined && past.length === 0) noSuchFile(path);
      const names = new Set([path, ...past.map((change) => change.oldPath ?? change.path)]);
      const blamed = line === undefined ? undefined : await blame(history, path, line);
      if (line === undefined) await requirePast(worktree, history, path);
      if (blamed)
        await requireHistory(worktree, ["--no-walk", blamed.commit], "who wrote the line");
      const sightings = [blamed?.sighting, { text: text ?? "", line }].filter(
        (each) => each !== undefined,
      );
      const commits = line === undefined ? past : [];
      const wasCommitted = committedIn(history, commits);
      const find = await acceptedFinder(workspace);
      const candidates = await find([
        ...(await keysOfChanges(history, commits)),
        ...sightings
          .flatMap(linesToLookUp)
          .flatMap((each) => [...names].map((name) => keys.adds(name, each))),
      ]);

      const proposals = new Map<string, z.output<typeof proposalDetail>>();
      for (const { review, revision, files } of candidates.sort(oldestFirst).reverse()) {
        const file =
          files.find((each) => names.has(each.path)) ?? files.find((each) => each.oldPath === path);
        if (!file || proposals.has(review.id)) continue;
        const texts: Texts = { text: (side) => textOf(workspace.ledger, file, side) };
        if ((await wasCommitted(file, texts)) || (await isSeenIn(sightings, texts))) {
          proposals.set(review.id, await describeProposal(workspace, review, revision));
        }
      }
      const what = line === undefined ? "any change to this file" : "this line";
      return {
        path,
        line: line ?? null,
        commit: blamed?.commit ?? null,
        proposals: [...proposals.values()],
        note:
          proposals.size > 0
            ? null
            : `Countersign cannot tell: no accepted revision in this ledger matches ${what}.`,
      };
    });
  },
});

/** A line without words is known by its neighbours, so the nearest that have some stand for it. */
function linesToLookUp({ text, line }: Sighting): string[] {
  const lines = bareLinesOf(text);
  if (line === undefined) return lines;
  const nearest = [lines.slice(0, line).findLast(hasWords), lines.slice(line - 1).find(hasWords)];
  return [lines[line - 1], ...nearest].filter((each) => each !== undefined);
}

async function isSeenIn(sightings: Sighting[], { text }: Texts): Promise<boolean> {
  const [before, after] = [await text("before"), await text("after")];
  return before !== null && after !== null && sightings.some((each) => wrote(before, after, each));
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

function readWorkingFile(root: string, path: string): Promise<string | undefined> {
  return readFile(join(root, path), "utf8").catch((error: unknown) => {
    if (hasCode(error, "EISDIR"))
      fail("INVALID_INPUT", `${path} is a folder.`, "Name one file in it.");
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  });
}

function requireLine(path: string, text: string | undefined, line: number): void {
  const count = bareLinesOf(text ?? noSuchFile(path)).length;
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
