import { limits } from "../../base/limits.ts";
import { alignLines, bareLinesOf } from "../../review/lines.ts";
import { editsIn, ifThere } from "../../review/texts.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { readFileList } from "./file-list.ts";
import type { History } from "./landing/history.ts";
import { quotedPath } from "./paths.ts";
import { type Entry, type EntryChange, isSameEntry } from "./raw-diff.ts";
import type { CodeChange } from "./schema.ts";
import type { Seen } from "./seen.ts";
import { textOf } from "./text.ts";
import type { Commit } from "./trees.ts";

/**
 * A draft is what one commit does to a line or a mode, and later work takes back. It is in no diff of
 * the whole, yet it lands with the commits, so a revision lists it, as in `+a.txt: the line`.
 */

/** No more commits than this are covered together. */
export const SERIES_COMMITS = 100;

type Sign = "+" | "-";

const draft = (sign: Sign, path: string, line: string) =>
  `${sign}${/\p{Cc}/u.test(path) ? quotedPath(path) : path}: ${line}`;

/** The drafts of the commits that a change is made of. Too many to read are left uncovered. */
export async function findDrafts(
  history: History,
  { base, head }: { base: string | null; head: string | null },
  whole: readonly EntryChange[],
): Promise<string> {
  const commits = head && head !== base ? await history.commits(base, head) : [];
  if (commits.length > SERIES_COMMITS) return "";
  const drafts = new Set<string>();
  for (const commit of commits.toReversed()) {
    for (const { text } of await draftsOf(history, commit, whole)) drafts.add(`${text}\n`);
  }
  const text = [...drafts].join("");
  return Buffer.byteLength(text) > limits.commentBytes ? "" : text;
}

/** What one commit does to the files of `whole` that is not part of `whole`. */
export async function draftsOf(history: History, commit: Commit, whole: readonly EntryChange[]) {
  const byParent: Map<string, EntryChange>[] = [];
  for (const parent of commit.parents.length > 0 ? commit.parents : [null]) {
    const changes = await history.changes(parent, commit.id);
    byParent.push(new Map(changes.map((change) => [change.path, change])));
  }

  const drafts: { path: string; text: string }[] = [];
  for (const { path, before, after } of whole) {
    const own = byParent.flatMap((changes) => changes.get(path) ?? []);
    const [first] = own;
    // A merge brings nothing itself to a file that it takes from one parent.
    if (!first || own.length < byParent.length) continue;
    if (isSameEntry(first.after, before) || isSameEntry(first.after, after)) continue;
    await history.preload([...own, { path, oldPath: null, before, after }]);
    const linesIn = async (entry: Entry | null) => describeFile(entry, await history.text(entry));
    const found = detours(
      await Promise.all(own.map((change) => linesIn(change.before))),
      await linesIn(first.after),
      [await linesIn(before), await linesIn(after)],
    );
    for (const [sign, line] of found) drafts.push({ path, text: draft(sign, path, line) });
  }
  return drafts;
}

/** A file's lines, after one for each thing about it that they do not show. */
function describeFile(entry: Entry | null, text: string | null): string[] {
  return [
    ...(entry && entry.mode !== "100644" ? [`(mode ${entry.mode})`] : []),
    ...(text?.includes("\r\n") ? ["(CRLF line endings)"] : []),
    ...(text === null ? [`(not text: ${entry?.oid})`] : bareLinesOf(text)),
  ];
}

/**
 * The lines that are added more often on the way from `start` to `end` if it leads through `made`
 * than if it is direct, or leads through any of its parents.
 */
function detours(parents: string[][], made: string[], [start, end]: [string[], string[]]) {
  const addedVia = (version: string[]) => tally([...added(start, version), ...added(version, end)]);
  const others = [start, ...parents].map(addedVia);
  const [had, has, inEnds] = [tally(parents[0] ?? []), tally(made), new Set([...start, ...end])];
  const [gone, come]: [[Sign, string][], [Sign, string][]] = [[], []];
  for (const [line, times] of addedVia(made)) {
    if (others.some((other) => (other.get(line) ?? 0) >= times)) continue;
    // The patch may show the same line in another place, which must not pass for this one.
    if ((has.get(line) ?? 0) < (had.get(line) ?? 0))
      gone.push(["-", has.has(line) ? `(one of several) ${line}` : line]);
    else come.push(["+", inEnds.has(line) ? `(moved or repeated) ${line}` : line]);
  }
  return [...gone, ...come];
}

function added(from: string[], to: string[]): string[] {
  return alignLines(from, to).flatMap(({ after }) => to.slice(after.start, after.end));
}

function tally(lines: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

export async function readDrafts(ledger: Ledger, { drafts }: CodeChange): Promise<string[]> {
  return bareLinesOf((drafts && (await ifThere(ledger.bytes(drafts)))?.toString()) ?? "");
}

/** The drafts of `change` that no revision in `seen` has shown. */
export async function unseenDrafts(ledger: Ledger, change: CodeChange, seen: readonly Seen[]) {
  const drafts = await readDrafts(ledger, change);
  const shown = await linesShown(ledger, drafts.length > 0 ? seen : []);
  return drafts.filter((each) => !shown.has(each));
}

/** Whether `drafts` has a line that the review of `change` did not show. */
export async function hasOtherDrafts(ledger: Ledger, change: CodeChange, drafts: string) {
  const shown = await linesShown(ledger, drafts ? [{ change, read: "all" }] : []);
  return bareLinesOf(drafts).some((each) => !shown.has(each));
}

/** Every line that was read in some revisions, written as a draft is. */
export async function linesShown(ledger: Ledger, seen: readonly Seen[]): Promise<Set<string>> {
  const shown: string[][] = [];
  for (const { change, read } of seen) {
    if (read === "all") shown.push(await readDrafts(ledger, change));
    const files = (await ifThere(readFileList(ledger, change.files))) ?? [];
    for (const file of files.filter((_, index) => read === "all" || read.has(index))) {
      const { path, oldPath, after } = file;
      shown.push([draft("+", path, `(not text: ${after?.oid})`)]);
      for (const edit of await editsIn({ text: (side) => textOf(ledger, file, side) })) {
        shown.push(
          bareLinesOf(edit.removed).map((line) => draft("-", oldPath ?? path, line)),
          bareLinesOf(edit.added).map((line) => draft("+", path, line)),
        );
      }
    }
  }
  return new Set(shown.flat());
}

/** Goes before a patch, where `git apply` passes over it. */
export function draftsPreamble(drafts: readonly string[]): Buffer {
  const heading = "Its commits also make these changes, which later work takes back:";
  const lines = drafts.length > 0 ? [heading, ...drafts] : [];
  return Buffer.from(lines.map((line) => `# ${line}\n`).join(""));
}
