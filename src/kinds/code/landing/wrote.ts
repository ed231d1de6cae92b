import { bareLinesOf, diffLines, hasWords } from "../../../review/lines.ts";
import { type Tokens, tokenize, tokensOf } from "./tokens.ts";

/** Characters of tokens: how many around a line are compared, and how many must agree. */
const CONTEXT = { compared: 400, ofCommonLine: 12, inOtherFile: 60 };

/** A change to one file, with the lines that it brings. Lines count from 0. */
export function writingOf(sides: { before: string; after: string }) {
  const after = tokenize(sides.after);
  const added = diffLines(sides.before, sides.after, bareLinesOf)
    .hunks.flatMap(({ after: { start, end } }) =>
      Array.from({ length: end - start }, (_, offset) => start + offset),
    )
    .filter((line) => tokensOf(after, line) !== " ");
  return { before: tokenize(sides.before), after, added };
}
export type Writing = ReturnType<typeof writingOf>;

/**
 * The lines of `now` that a change brought, wherever they stand and however they are formatted.
 * In another file than its own, it must have left its own, which `left` has as it is today.
 */
export function linesWritten(writing: Writing, now: Tokens, left?: Tokens): Set<number> {
  const { before, after, added } = writing;
  const found = new Set<number>();
  let shift: number | undefined;
  for (const line of added) {
    const [wanted, start] = [tokensOf(after, line), after.starts[line] ?? 0];
    // Most lines follow the one before, which saves searching for each bracket.
    const followed = shift !== undefined && now.stream.startsWith(wanted, start + shift);
    const places = followed ? [start + (shift ?? 0)] : occurrences(now, wanted);
    shift = undefined;
    const best = bestPlace(after, start, wanted, now, places);
    if (!best) continue;
    const { at, score } = best;
    const [first, last] = [lineAt(now, at), lineAt(now, at + wanted.length - 2)];
    // A line that has gained anything else was edited.
    if (best.from > (now.starts[first] ?? 0) || best.to <= (now.starts[last + 1] ?? 0)) continue;

    const scoreIn = (text: Tokens) => bestPlace(now, at, wanted, text)?.score ?? -1;
    const isOnly = places.length === 1 && hasWords(wanted);
    const isWholeText = best.to - best.from === now.stream.length;
    if (!followed && !isOnly && !isWholeText && score < CONTEXT.ofCommonLine) continue;
    if (!followed && scoreIn(after) > score) continue;
    if (left && (best.to - best.from < CONTEXT.inOtherFile || scoreIn(left) >= score)) continue;
    // A line that the file had at that place anyway shows nothing, unless its formatting is new.
    const [had, text] = [scoreIn(before), after.lines[line] ?? ""];
    const isRestyled = now.lines[first] === text && !before.lines.includes(text);
    if (had > score || (had === score && !isRestyled)) continue;

    shift = at - start;
    for (let each = first; each <= last; each++) found.add(each);
  }
  return found;
}

/** Of the places where `other` has the tokens that `text` has at `start`, the most alike around. */
function bestPlace(
  text: Tokens,
  start: number,
  wanted: string,
  other: Tokens,
  places = occurrences(other, wanted),
) {
  const agreeing = (offset: number, by: 1 | -1, at: number) => {
    let length = 0;
    for (let next = offset; length < CONTEXT.compared; next += by, length++) {
      const character = text.stream[start + next];
      if (character === undefined || character !== other.stream[at + next]) break;
    }
    return length;
  };
  let best: { at: number; from: number; to: number; score: number } | undefined;
  for (const at of places) {
    const [back, on] = [agreeing(-1, -1, at), agreeing(wanted.length, 1, at)];
    const score = back + on;
    const isNearer = score === best?.score && Math.abs(at - start) < Math.abs(best.at - start);
    if (!best || score > best.score || isNearer)
      best = { at, from: at - back, to: at + wanted.length + on, score };
  }
  return best;
}

function occurrences({ stream }: Tokens, wanted: string): number[] {
  const places = [];
  for (let at = stream.indexOf(wanted); at >= 0; at = stream.indexOf(wanted, at + 1))
    places.push(at);
  return places;
}

function lineAt({ starts }: Tokens, offset: number): number {
  let [low, high] = [0, starts.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle;
  }
  return low;
}
