import { withoutBom } from "../base/text.ts";
import { align, type Difference, lengthOf, type Span } from "./align.ts";

const LINE_STEPS = 2_000_000;

/** Two texts as lines, each with its ending, and the runs of lines in which they differ. */
export interface LineDiff {
  before: string[];
  after: string[];
  hunks: Difference[];
}

/** Counted from 1, with both ends included. */
export interface LineRange {
  start: number;
  end: number;
}

export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** The lines without their endings, or the byte order mark before the first. */
export function bareLinesOf(text: string): string[] {
  return linesOf(withoutBom(text)).map((line) => line.replace(/\r?\n$/, ""));
}

export function diffLines(beforeText: string, afterText: string, split = linesOf): LineDiff {
  const [before, after] = [split(beforeText), split(afterText)];
  return { before, after, hunks: alignLines(before, after) };
}

export function alignLines(before: string[], after: string[]): Difference[] {
  return align(before, after, { steps: LINE_STEPS });
}

/** A hunk as the lines that it takes away and those that it brings. */
export interface Edit {
  removed: string;
  added: string;
}

export function editsOf({ before, after, hunks }: LineDiff): Edit[] {
  const text = (lines: string[], { start, end }: Span) => lines.slice(start, end).join("");
  return hunks.map((hunk) => ({
    removed: text(before, hunk.before),
    added: text(after, hunk.after),
  }));
}

/** Whether each of `parts` is made by one of `edits`, wherever in the file. */
export function includesEdits(edits: Edit[], parts: Edit[]): boolean {
  const has = (text: string, lines: string) => `\n${text}`.includes(`\n${lines}`);
  // To replace lines is another change than to delete them.
  const makes = (edit: Edit, { removed, added }: Edit) =>
    has(edit.removed, removed) && (added ? has(edit.added, added) : !edit.added);
  return parts.length > 0 && parts.every((part) => edits.some((edit) => makes(edit, part)));
}

/** Where lines of the earlier text stand in the later one, if they are still there and together. */
export function followLines(diff: LineDiff, { start, end }: LineRange): LineRange | undefined {
  const span = { start: start - 1, end };
  const passed = diff.hunks.findLast(({ before }) => before.start < span.end);
  const shift = passed ? passed.after.end - passed.before.end : 0;
  const isTouched = passed && passed.before.end > span.start;
  const index = isTouched ? movedTo(diff, span) : span.start + shift;
  return index === undefined ? undefined : { start: index + 1, end: index + lengthOf(span) };
}

/** Lines that were moved are recognised only if they are unique in both texts. */
function movedTo({ before, after }: LineDiff, span: Span): number | undefined {
  const wanted = before.slice(span.start, span.end);
  const only = (lines: string[]) => {
    const [first, second] = occurrences(wanted, lines);
    return second === undefined ? first : undefined;
  };
  return wanted.some(hasWords) && only(before) !== undefined ? only(after) : undefined;
}

/** A blank line or a lone bracket could have come from anywhere. */
export function hasWords(line: string): boolean {
  return /[\p{L}\p{N}]/u.test(line);
}

function* occurrences(wanted: string[], lines: string[]) {
  for (let index = 0; index + wanted.length <= lines.length; index++) {
    if (wanted.every((line, offset) => lines[index + offset] === line)) yield index;
  }
}

/** A file, with its lines if any, as in `src/pay.ts:10-14`. */
export function placeOf({
  path,
  lines,
}: {
  path: string;
  lines?: { start: number; end: number } | null;
}): string {
  if (!lines) return path;
  return `${path}:${lines.start}${lines.end > lines.start ? `-${lines.end}` : ""}`;
}
