import { stripVTControlCharacters, styleText } from "node:util";
import stringWidth from "string-width";
import { markHidden, replaceHidden, unicodeEscape } from "./hidden.ts";

// Other than tab and newline.
const CONTROLS = /[^\P{Cc}\t\n]/gu;

export type Lines = readonly (string | false | null | undefined)[];

const isColoured = process.stdout.isTTY && process.stdout.hasColors();
const painter = (style: Parameters<typeof styleText>[0]) => (text: string) =>
  isColoured ? styleText(style, text) : text;

export const paint = {
  strong: painter("bold"),
  faint: painter("dim"),
  accent: painter("magenta"),
  good: painter("green"),
  bad: painter("red"),
  warning: painter("yellow"),
};

/** Stored text cannot send escape sequences, redraw what was printed before it, or hide anything. */
export function printable(text: string): string {
  return markHidden(text).replaceAll("\r\n", "\n").replace(CONTROLS, unicodeEscape);
}

/** A copy with every string made printable, so that no renderer has to remember to. */
export function printableCopy<T>(value: T): T {
  return JSON.parse(
    JSON.stringify(value, (_, item: unknown) =>
      typeof item === "string" ? printable(item) : item,
    ),
  );
}

export function asJson(value: unknown): string {
  const json = JSON.stringify(value, null, 2).replace(CONTROLS, unicodeEscape);
  // JSON escapes UTF-16 units, not code points.
  return replaceHidden(json, (character) => character.split("").map(unicodeEscape).join(""));
}

/** Aligned columns, one line for each row. Put the free text last. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/[\n\t]/g, " ")));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, width(row[column])), 0),
  );
  const padded = (cell: string, column: number) =>
    widths[column] ? cell + " ".repeat(widths[column] - width(cell) + 2) : "";
  return cells.map((row) => row.map(padded).join("").trimEnd());
}

/** Plain text is only counted, so that most commands never load `string-width`, which takes 13 ms. */
function width(cell = ""): number {
  const text = stripVTControlCharacters(cell);
  return /^[ -~…→]*$/.test(text) ? text.length : stringWidth(text);
}

export function indent(text: string, prefix = "  "): string {
  return text.trimEnd().replace(/^/gm, prefix);
}

/** Nothing, where there are no entries. */
export function section(heading: string, entries: readonly string[]): string[] {
  if (entries.length === 0) return [];
  return [`\n${paint.strong(heading)}`, ...entries.map((entry) => indent(entry))];
}

/** The last line of most output: the likely next command. */
export function next(command: string): string {
  return `\n${paint.faint("Next:")} countersign ${command}`;
}

export function nextPage(flag: string, cursor: string | number | null): string | false {
  return cursor !== null && paint.faint(`There are more: add ${flag} ${cursor}`);
}

export function plural(count: number, noun: string): string {
  // `toLocaleString` loads Unicode data, which takes a tenth of a short command's time.
  return `${count < 1000 ? count : count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function age(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

/** Quoted where a shell would not take it as one plain word. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./~…-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
