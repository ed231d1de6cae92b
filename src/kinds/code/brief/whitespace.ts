import { diffLines, linesOf } from "../../../review/lines.ts";

/** A space between two words counts, and so does any that is not ASCII. */
const squeezed = (line: string) => line.match(/[\w\u0080-\uffff]+|[^ \t\r\n]/g)?.join(" ") ?? "";

/**
 * The earlier text with the later one's whitespace, in each line that differs in nothing else.
 * Every line keeps its number. `hidden` counts those that were rewritten.
 */
export function withWhitespaceOf(before: string, after: string) {
  const [lines, later] = [linesOf(before), linesOf(after)];
  const { hunks } = diffLines(before, after, (text) => linesOf(text).map(squeezed));
  let [hidden, old, next] = [0, 0, 0];
  const keepUntil = (end: number) => {
    for (; old < end; old++, next++) {
      const line = later[next] ?? "";
      const wouldJoinNext = !line.endsWith("\n") && old < lines.length - 1;
      if (line === lines[old] || wouldJoinNext) continue;
      lines[old] = line;
      hidden++;
    }
  };
  for (const hunk of hunks) {
    keepUntil(hunk.before.start);
    [old, next] = [hunk.before.end, hunk.after.end];
  }
  keepUntil(lines.length);
  return { before: lines.join(""), hidden };
}

export const sayHidden = (lines: number) =>
  lines === 1
    ? "1 line that changes only in whitespace is hidden."
    : `${lines} lines that change only in whitespace are hidden.`;
