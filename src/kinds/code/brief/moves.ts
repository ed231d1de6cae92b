import * as z from "zod";
import { lineRange } from "../../../review/events.ts";
import { bareLinesOf, diffLines, hasWords } from "../../../review/lines.ts";
import { ifThere } from "../../../review/texts.ts";
import type { ReadBytes } from "../patch.ts";
import type { FileChange } from "../schema.ts";

const FEWEST_LINES = 3;
const COMPARED_BYTES = 2_000_000;
/** A line that is removed in more places than this starts no block. */
const MOST_PLACES = 20;

const place = z.object({ path: z.string(), lines: lineRange });
export const move = z.object({ before: place, after: place, reindented: z.boolean() });
export type Move = z.output<typeof move>;

interface Line {
  path: string;
  number: number;
  text: string;
  trimmed: string;
  hunk: object;
}

/** The blocks that are removed in one place and added in another, in any file, indentation aside. */
export async function findMoves(files: readonly FileChange[], read: ReadBytes): Promise<Move[]> {
  const { before: removed, after: added } = await changedLines(files, read);
  const places = new Map<string, number[]>();
  for (const [index, { trimmed }] of removed.entries()) {
    if (hasWords(trimmed))
      places.set(trimmed, [...(places.get(trimmed) ?? []), index].slice(0, MOST_PLACES));
  }
  const taken = new Set<Line>();

  function blockAt(from: number, to: number) {
    const block = { before: [] as Line[], after: [] as Line[] };
    for (let offset = 0; ; offset++) {
      const [old, next] = [removed[from + offset], added[to + offset]];
      if (!old || !next || old.trimmed !== next.trimmed || taken.has(old)) return block;
      const isTogether = old.hunk === removed[from]?.hunk && next.hunk === added[to]?.hunk;
      // Within one hunk, lines were only indented.
      if (!isTogether || old.hunk === next.hunk) return block;
      block.before.push(old);
      block.after.push(next);
    }
  }

  const moves: Move[] = [];
  for (let index = 0; index < added.length; index++) {
    const [{ before, after } = { before: [], after: [] }] = (
      places.get(added[index]?.trimmed ?? "") ?? []
    )
      .map((from) => blockAt(from, index))
      .sort((a, b) => b.after.length - a.after.length);
    const [old, next] = [before[0], after[0]];
    if (!old || !next || after.filter(({ text }) => hasWords(text)).length < FEWEST_LINES) continue;
    const placeOf = ({ path, number }: Line) => ({
      path,
      lines: { start: number, end: number + after.length - 1 },
    });
    const reindented = before.some(({ text }, offset) => text !== after[offset]?.text);
    moves.push({ before: placeOf(old), after: placeOf(next), reindented });
    for (const line of before) taken.add(line);
    index += after.length - 1;
  }
  return moves;
}

async function changedLines(files: readonly FileChange[], read: ReadBytes) {
  const changed = { before: [] as Line[], after: [] as Line[] };
  const textOf = async (side: FileChange["after"]) =>
    side ? side.content && (await ifThere(read(side.content)))?.toString("latin1") : "";
  let allowance = COMPARED_BYTES;
  for (const { path, binary, generated, hunks, ...sides } of files) {
    const size = (sides.before?.size ?? 0) + (sides.after?.size ?? 0);
    if (binary || generated || hunks || size > allowance) continue;
    allowance -= size;
    const [before, after] = [await textOf(sides.before), await textOf(sides.after)];
    if (typeof before !== "string" || typeof after !== "string") continue;
    const diff = diffLines(before, after, bareLinesOf);
    for (const hunk of diff.hunks) {
      for (const side of ["before", "after"] as const) {
        for (let index = hunk[side].start; index < hunk[side].end; index++) {
          const text = diff[side][index] ?? "";
          changed[side].push({ path, number: index + 1, text, trimmed: text.trim(), hunk });
        }
      }
    }
  }
  return changed;
}
