import { type Difference, lengthOf, type Span } from "../../review/align.ts";
import { diffLines, type LineDiff } from "../../review/lines.ts";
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

const CONTEXT_LINES = 3;

/** A unified patch of the body. Each `@@` line ends with the numbers of the hunks under it. */
export function makePatch(before: Text, after: Text, path: string): string {
  const diff = diffLines(before.body, after.body);
  const retitled =
    before.title === after.title
      ? ""
      : `Title: ${JSON.stringify(before.title)} becomes ${JSON.stringify(after.title)}\n`;
  if (diff.hunks.length === 0) return retitled;
  const header = `--- ${fileName(`a/${path}`)}\n+++ ${fileName(`b/${path}`)}\n`;
  return retitled + header + sectionsOf(diff).join("");
}

/** Hunks whose context would overlap share a section. */
function sectionsOf({ before, after, hunks }: LineDiff): string[] {
  const sections: string[] = [];
  let open: { first: Difference; number: number; lead: number; text: string } | undefined;
  for (const [index, hunk] of hunks.entries()) {
    if (!open) {
      const lead = Math.min(CONTEXT_LINES, hunk.before.start);
      const text = quoted(" ", before, { start: hunk.before.start - lead, end: hunk.before.start });
      open = { first: hunk, number: index + 1, lead, text };
    }
    const following = hunks[index + 1];
    const unchanged = (following?.before.start ?? before.length) - hunk.before.end;
    const continues = following && unchanged <= 2 * CONTEXT_LINES;
    const tail = continues ? unchanged : Math.min(CONTEXT_LINES, unchanged);
    open.text += quoted("-", before, hunk.before) + quoted("+", after, hunk.after);
    open.text += quoted(" ", before, { start: hunk.before.end, end: hunk.before.end + tail });
    if (continues) continue;

    const { first, number, lead, text } = open;
    const range = (side: keyof Difference) =>
      rangeOf({ start: first[side].start - lead, end: hunk[side].end + tail });
    const numbers = first === hunk ? `hunk ${number}` : `hunks ${number}-${index + 1}`;
    sections.push(`@@ -${range("before")} +${range("after")} @@ ${numbers}\n${text}`);
    open = undefined;
  }
  return sections;
}

function quoted(sign: string, lines: string[], { start, end }: Span): string {
  return lines
    .slice(start, end)
    .map((line) => sign + line + (line.endsWith("\n") ? "" : "\n\\ No newline at end of file\n"))
    .join("");
}

function rangeOf(span: Span): string {
  return `${lengthOf(span) === 0 ? span.start : span.start + 1},${lengthOf(span)}`;
}

function fileName(name: string): string {
  if (/["\\\t\n]/.test(name)) return JSON.stringify(name);
  return name.includes(" ") ? `${name}\t` : name;
}
