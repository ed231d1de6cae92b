import { bomOf, withoutBom } from "../../base/text.ts";
import { diffLines, linesOf } from "../../review/lines.ts";
import { applyHunks } from "./hunks.ts";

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
