import { bomOf, withoutBom } from "../../base/text.ts";
import { type Difference, lengthOf } from "../../review/align.ts";
import { diffLines, type LineDiff, linesOf } from "../../review/lines.ts";
import { formatPatch } from "../../review/patch.ts";
import type { Text } from "./load.ts";

/** The earlier text with only these hunks applied. They are counted from 1. */
export function applyHunks({ before, after, hunks }: LineDiff, numbers: readonly number[]): string {
  const taken = new Set(numbers);
  let text = "";
  let line = 0;
  for (const hunk of hunks.filter((_, index) => taken.has(index + 1))) {
    text += before.slice(line, hunk.before.start).join("");
    text += after.slice(hunk.after.start, hunk.after.end).join("");
    line = hunk.before.end;
  }
  return text + before.slice(line).join("");
}

export function sizeOf({ hunks }: LineDiff) {
  const total = (side: keyof Difference) =>
    hunks.reduce((sum, hunk) => sum + lengthOf(hunk[side]), 0);
  return { additions: total("after"), deletions: total("before") };
}

/** A unified patch of the body. A change of title is told before it. */
export function makePatch(before: Text, after: Text, path: string): string {
  const diff = diffLines(before.body, after.body);
  const retitled =
    before.title === after.title
      ? ""
      : `Title: ${JSON.stringify(before.title)} becomes ${JSON.stringify(after.title)}\n`;
  if (diff.hunks.length === 0) return retitled;
  return retitled + formatPatch(diff, path, { isNumbered: true, context: 3 });
}

/**
 * A runner's text in the line style of its base. Models drop byte order marks, carriage returns and
 * final newlines, which would show as changes to lines that they never touched.
 */
export function conform(text: string, base: string): string {
  return inLineStyleOf(base.endsWith("\n") && /[^\n]$/.test(text) ? `${text}\n` : text, base);
}

/** The text with the base's byte order mark and line endings. Lines that both have stay exact. */
export function inLineStyleOf(text: string, base: string): string {
  const { after, hunks } = diffLines(bareText(base), bareText(text));
  const before = linesOf(withoutBom(base));
  const added = usesCrlf(base) ? after.map((line) => line.replace("\n", "\r\n")) : after;
  const all = hunks.map((_, index) => index + 1);
  return bomOf(base) + applyHunks({ before, after: added, hunks }, all);
}

export const bareText = (text: string) => withoutBom(text).replaceAll("\r\n", "\n");

export const lineStyleOf = (text: string) => [bomOf(text), usesCrlf(text)].join();

function usesCrlf(text: string): boolean {
  const ended = linesOf(text).filter((line) => line.endsWith("\n"));
  return ended.filter((line) => line.endsWith("\r\n")).length > ended.length / 2;
}
