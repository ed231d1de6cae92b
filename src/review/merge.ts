import type { Span } from "./align.ts";
import { diffLines, linesOf } from "./lines.ts";

/** Lines that both sides changed, each in its own way. */
export interface LineCollision {
  ours: string;
  theirs: string;
}

type Side = keyof LineCollision;

/** The lines that one side puts in place of a span of the base. */
interface Piece extends Span {
  side: Side;
  lines: string[];
}

/**
 * A three-way merge by line, as merged text with collisions in between. Unlike diff3, it keeps
 * both of two edits that only touch, such as those of neighbouring table rows.
 */
export function mergeLines(base: string, ours: string, theirs: string): (string | LineCollision)[] {
  const lines = linesOf(base);
  const pieces = [...piecesOf(base, ours, "ours"), ...piecesOf(base, theirs, "theirs")];
  const merged: (string | LineCollision)[] = [];
  let line = 0;
  for (const group of overlapping(pieces)) {
    const regions = mergeSpan(
      lines.slice(group.start, group.end),
      sideOf(lines, group, "ours"),
      sideOf(lines, group, "theirs"),
    );
    merged.push(lines.slice(line, group.start).join(""));
    for (const region of regions) merged.push(region);
    line = group.end;
  }
  return [...merged, lines.slice(line).join("")];
}

/**
 * Makes the change from `base` to `changed` again, on `onto`. Where both altered the same lines,
 * `changed` has its way and the result is not `clean`.
 */
export function carryOver(base: string, changed: string, onto: string) {
  const regions = mergeLines(base, changed, onto);
  return {
    text: regions.map((region) => (typeof region === "string" ? region : region.ours)).join(""),
    clean: regions.every((region) => typeof region === "string"),
  };
}

/** The side that changed, or nothing where both did and they disagree. */
export function mergeWhole<Value>(base: Value, ours: Value, theirs: Value): Value | undefined {
  if (ours === base) return theirs;
  return theirs === base || theirs === ours ? ours : undefined;
}

function piecesOf(base: string, changed: string, side: Side): Piece[] {
  const { after, hunks } = diffLines(base, changed);
  return hunks.map((hunk) => ({
    ...hunk.before,
    side,
    lines: after.slice(hunk.after.start, hunk.after.end),
  }));
}

type Group = Span & { pieces: Piece[] };

/** Two insertions overlap if they are at the same place, since neither order is right. */
function overlapping(pieces: Piece[]): Group[] {
  const groups: Group[] = [];
  for (const piece of pieces.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const { start, end } = piece;
    const last = groups.at(-1);
    if (last && (start < last.end || (start === last.start && end === last.end))) {
      last.end = Math.max(last.end, end);
      last.pieces.push(piece);
    } else groups.push({ start, end, pieces: [piece] });
  }
  return groups;
}

function sideOf(base: string[], { start, end, pieces }: Group, side: Side): string[] {
  const runs: string[][] = [];
  let line = start;
  for (const piece of pieces.filter((each) => each.side === side)) {
    runs.push(base.slice(line, piece.start), piece.lines);
    line = piece.end;
  }
  return [...runs, base.slice(line, end)].flat();
}

/** Where neither side changed the number of lines, each line is merged by itself. */
function mergeSpan(base: string[], ours: string[], theirs: string[]): (string | LineCollision)[] {
  const merge = (was: string, ours = "", theirs = "") =>
    mergeWhole(was, ours, theirs) ?? { ours, theirs };
  if (ours.length !== base.length || theirs.length !== base.length)
    return [merge(base.join(""), ours.join(""), theirs.join(""))];

  const regions: (string | LineCollision)[] = [];
  for (const [index, line] of base.entries()) {
    const [last, next] = [regions.at(-1), merge(line, ours[index], theirs[index])];
    if (typeof last === "object" && typeof next === "object") {
      last.ours += next.ours;
      last.theirs += next.theirs;
    } else regions.push(next);
  }
  return regions;
}
