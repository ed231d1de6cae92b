import { diffLines, linesOf } from "../../review/lines.ts";
import { applyHunks } from "./hunks.ts";

const BOM = "\uFEFF";

/**
 * A runner's text in the habits of its base. Models drop byte order marks, carriage returns and
 * final newlines, which would show as changes to lines that they never touched.
 */
export function conform(text: string, base: string): string {
  const bare = (whole: string) => whole.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const ended = base.endsWith("\n") && /[^\n]$/.test(text) ? `${text}\n` : text;
  const { after, hunks } = diffLines(bare(base), bare(ended));
  const before = linesOf(base.replace(/^\uFEFF/, ""));
  const usesCrlf = before.filter((line) => line.endsWith("\r\n")).length > before.length / 2;
  const added = usesCrlf ? after.map((line) => line.replace("\n", "\r\n")) : after;
  const all = hunks.map((_, index) => index + 1);
  return (base.startsWith(BOM) ? BOM : "") + applyHunks({ before, after: added, hunks }, all);
}
