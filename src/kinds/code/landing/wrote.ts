import type { Span } from "../../../review/align.ts";
import {
  bareLinesOf,
  diffLines,
  followLines,
  hasWords,
  type LineDiff,
} from "../../../review/lines.ts";

/** A file as it is or was, and the line that is asked about, if one is. */
export interface Sighting {
  text: string;
  line?: number;
}

/** Whether the change from `before` to `after` brought the sighted line, or else any of its lines. */
export function wrote(before: string, after: string, { text, line }: Sighting): boolean {
  const compare = (from: string, to: string) => diffLines(from, to, bareLinesOf);
  const since = compare(after, text);
  // A line that the file had at that place anyway shows nothing.
  const fresh = compare(before, text).hunks.map((hunk) => hunk.after);
  const isFresh = (number: number) =>
    fresh.some(({ start, end }) => number > start && number <= end);
  return compare(before, after).hunks.some(({ after: added }) => {
    const whole = wholeRun(since, added);
    if (line === undefined) return whole.some(isFresh);
    return isFresh(line) && (whole.includes(line) || isOneOf(since, added, line));
  });
}

/** Where a run of added lines stands, if all of it does. One without words needs its neighbours. */
function wholeRun(since: LineDiff, { start, end }: Span): number[] {
  const added = since.before.slice(start, end);
  const margin = added.some(hasWords) ? 0 : 1;
  const first = Math.max(start + 1 - margin, 1);
  const found = followLines(since, {
    start: first,
    end: Math.min(end + margin, since.before.length),
  });
  return found ? added.map((_, offset) => found.start - first + start + 1 + offset) : [];
}

function isOneOf(since: LineDiff, { start, end }: Span, line: number): boolean {
  const asked = since.after[line - 1] ?? "";
  const standsThere = (number: number) =>
    followLines(since, { start: number, end: number })?.start === line;
  return (
    hasWords(asked) &&
    since.before
      .slice(start, end)
      .some((text, offset) => text === asked && standsThere(start + offset + 1))
  );
}
