import { type Difference, lengthOf, type Span } from "./align.ts";
import type { LineDiff } from "./lines.ts";

interface Layout {
  /** The file does not exist before the patch. */
  isNew?: boolean;
  /** Each `@@` line ends with the numbers of the hunks under it. */
  isNumbered?: boolean;
  context?: number;
}

/** A unified patch of one file. */
export function formatPatch(diff: LineDiff, path: string, layout: Layout = {}): string {
  const before = layout.isNew ? "/dev/null" : fileName(`a/${path}`);
  return `--- ${before}\n+++ ${fileName(`b/${path}`)}\n${sectionsOf(diff, layout).join("")}`;
}

/** Hunks whose context would overlap share a section. */
function sectionsOf({ before, after, hunks }: LineDiff, { isNumbered, context = 4 }: Layout) {
  const sections: string[] = [];
  let open: { first: Difference; number: number; lead: number; text: string } | undefined;
  for (const [index, hunk] of hunks.entries()) {
    if (!open) {
      const lead = Math.min(context, hunk.before.start);
      const text = quoted(" ", before, { start: hunk.before.start - lead, end: hunk.before.start });
      open = { first: hunk, number: index + 1, lead, text };
    }
    const following = hunks[index + 1];
    const unchanged = (following?.before.start ?? before.length) - hunk.before.end;
    const continues = following && unchanged <= 2 * context;
    const tail = continues ? unchanged : Math.min(context, unchanged);
    open.text += quoted("-", before, hunk.before) + quoted("+", after, hunk.after);
    open.text += quoted(" ", before, { start: hunk.before.end, end: hunk.before.end + tail });
    if (continues) continue;

    const { first, number, lead, text } = open;
    const range = (side: keyof Difference) =>
      rangeOf({ start: first[side].start - lead, end: hunk[side].end + tail });
    const numbers = first === hunk ? `hunk ${number}` : `hunks ${number}-${index + 1}`;
    const ranges = `@@ -${range("before")} +${range("after")} @@`;
    sections.push(`${isNumbered ? `${ranges} ${numbers}` : ranges}\n${text}`);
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
