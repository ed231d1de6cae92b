import type { Output } from "../api/client.ts";

export type Range = [from: number, to: number];

/** One line of a comparison, with its ending. Lines and hunks count from 1. */
export interface Row {
  kind: "same" | "removed" | "added";
  text: string;
  before?: number;
  after?: number;
  hunk?: number;
  startsHunk?: boolean;
  marks?: Range[];
}

export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function rowsOf(compared: Output<"doc.compare">, oldText: string, newText: string): Row[] {
  const lines = { before: linesOf(oldText), after: linesOf(newText) };
  const marks = { before: byLine(compared.before.marks), after: byLine(compared.after.marks) };
  const at = { before: 0, after: 0 };
  const rows: Row[] = [];

  const keepUntil = (end: number) => {
    for (const text of lines.before.slice(at.before, end)) {
      rows.push({ kind: "same", text, before: ++at.before, after: ++at.after });
    }
  };
  for (const [index, hunk] of compared.hunks.entries()) {
    keepUntil(hunk.before.start);
    const first = rows.length;
    for (const side of ["before", "after"] as const) {
      for (const text of lines[side].slice(hunk[side].start, hunk[side].end)) {
        rows.push({
          kind: side === "before" ? "removed" : "added",
          text,
          marks: marks[side][at[side]],
          [side]: ++at[side],
          hunk: index + 1,
          startsHunk: rows.length === first,
        });
      }
    }
  }
  keepUntil(lines.before.length);
  return rows;
}

function byLine(marks: [number, ...Range][]): Range[][] {
  const lines: Range[][] = [];
  for (const [line, from, to] of marks) (lines[line] ??= []).push([from, to]);
  return lines;
}

/** The later text, but with the earlier lines wherever a hunk is skipped. */
export function textWithout(rows: Row[], skipped: number[]): string {
  const left = new Set(skipped);
  const kept = rows.filter(({ kind, hunk = 0 }) => kind !== (left.has(hunk) ? "added" : "removed"));
  return kept.map(({ text }) => text).join("");
}

/** The text of some rows as one side has it, with the marks moved along and the changed lines. */
export function sideOf(rows: Row[], side: "before" | "after") {
  const standsAlone = rows.every((row) => row.hunk || isBlank(row));
  const worded = new Set(rows.flatMap(({ marks, hunk }) => (marks ? hunk : [])));
  let text = "";
  const marks: Range[] = [];
  const lines: Range[] = [];
  for (const row of rows.filter((each) => each[side])) {
    // Among lines that stay, one that came or went whole must stand out too.
    const isWhole = row.hunk && !standsAlone && !worded.has(row.hunk);
    const own: Range[] = isWhole ? [[0, row.text.trimEnd().length]] : (row.marks ?? []);
    for (const [from, to] of own) marks.push([text.length + from, text.length + to]);
    if (row.hunk) lines.push([text.length, text.length + row.text.length]);
    text += row.text;
  }
  return { text, marks, lines };
}

/** Whether some hunk changes nothing but spaces and line breaks, which rendering would lose. */
export function changesOnlySpacing(rows: Row[]): boolean {
  const words = (hunk: Row["hunk"], kind: Row["kind"]) =>
    rows
      .flatMap((row) => (row.hunk === hunk && row.kind === kind && row.text.match(/\S+/g)) || [])
      .join(" ");
  return rows.some(
    ({ startsHunk, hunk }) => startsHunk && words(hunk, "removed") === words(hunk, "added"),
  );
}

/** Splits where Markdown can be rendered apart: at blank lines, outside fences and hunks. */
export function passagesOf(rows: Row[]): Row[][] {
  const passages: Row[][] = [[]];
  const closers = { before: "", after: "" };
  const keepsHunks = !isAllNew(rows);
  for (const [index, row] of rows.entries()) {
    passages.at(-1)?.push(row);
    for (const side of ["before", "after"] as const) {
      if (row[side]) closers[side] = fenceAfter(closers[side], row.text, row[side]);
    }
    const next = rows[index + 1];
    if (!next || closers.before || closers.after || (keepsHunks && row.hunk && next.hunk)) continue;
    if (isBlank(row) ? /^\S/.test(next.text) : keepsHunks && next.hunk && isBlank(next))
      passages.push([]);
  }
  return passages;
}

/** Such a text is one hunk, with no old side to stand beside. */
export const isAllNew = (rows: Row[]) => rows.every(({ kind }) => kind === "added");

const isBlank = ({ text }: Row) => text.trim() === "";

/** What closes the code block or front matter that is open after this line, if one is. */
function fenceAfter(closer: string, text: string, line: number): string {
  if (closer) return text.trimStart().startsWith(closer) ? "" : closer;
  if (line === 1 && text.trim() === "---") return "---";
  return /^ {0,3}(`{3,}(?!.*`)|~{3,})/.exec(text)?.[1] ?? "";
}
