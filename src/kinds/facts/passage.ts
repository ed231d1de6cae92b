/** Finding quoted lines again in a file that may have changed around them, or in them. */

const NEIGHBOURS = 3;
/** How far a passage may have grown and still be known by its neighbours. */
const SLACK_LINES = 40;
const WORDY = /[\p{L}\p{N}]/u;

/** Counted from 0, and without `end`. */
export interface Span {
  start: number;
  end: number;
}

export interface Passage {
  quote: string[];
  above: string[];
  below: string[];
  /** Where it stood. */
  start: number;
  /** How often its file held it. */
  occurrences: number;
}

/** Line endings and trailing spaces are no part of the code. */
export function linesOf(text: string): string[] {
  const lines = text.split("\n").map((line) => line.trimEnd());
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

export function passageAt(lines: string[], { start, end }: Span): Passage {
  const quote = lines.slice(start, end);
  return {
    quote,
    above: lines.slice(Math.max(0, start - NEIGHBOURS), start),
    below: lines.slice(end, end + NEIGHBOURS),
    start,
    occurrences: startsOf(quote, lines).length,
  };
}

/** Where the quote stands word for word, at any depth of indentation. */
export function startsOf(quote: string[], lines: string[]): number[] {
  const shape = outdented(quote);
  const bare = quote.map((line) => line.trim());
  return placesOf(lines, quote[0]).filter(
    (start) =>
      start + quote.length <= lines.length &&
      bare.every((line, offset) => line === lines[start + offset]?.trim()) &&
      outdented(lines.slice(start, start + quote.length)) === shape,
  );
}

/** If one of several equal passages is gone, only its neighbours tell whether it was this one. */
export function findIntact(passage: Passage, lines: string[]): Span | undefined {
  const { quote, above, below, occurrences } = passage;
  const starts = startsOf(quote, lines);
  const [framed] = startsOf([...above, ...quote, ...below], lines);
  const unframed = starts.length >= occurrences ? nearest(starts, passage.start) : undefined;
  const start = framed === undefined ? unframed : framed + above.length;
  return start === undefined ? undefined : { start, end: start + quote.length };
}

/**
 * What now stands in a changed passage's place; it is empty if the lines were only deleted.
 * `likeness` is the share of the passage's lines and neighbours that the file still has.
 */
export function findChanged(passage: Passage, lines: string[]) {
  const { quote, above, below } = passage;
  // Each line that survives votes for where the passage starts, and a rare line counts for more.
  const votes = new Map<number, number>();
  const voters = [...[...above, ...quote, ...below].entries()].filter(([, line]) =>
    WORDY.test(line),
  );
  for (const [offset, line] of voters) {
    const places = placesOf(lines, line);
    for (const index of places.slice(0, SLACK_LINES)) {
      const start = index - offset + above.length;
      votes.set(start, (votes.get(start) ?? 0) + 1 / places.length);
    }
  }
  const distance = (start: number) => Math.abs(start - passage.start);
  const [[guess] = [passage.start]] = [...votes].sort(
    ([one, forOne], [other, forOther]) => forOther - forOne || distance(one) - distance(other),
  );

  const near = (line: string | undefined, expected: number) => {
    const found = line ? nearest(placesOf(lines, line), expected) : undefined;
    const isNear = found !== undefined && Math.abs(found - expected) <= quote.length + SLACK_LINES;
    return isNear ? found - expected : undefined;
  };
  const up = above.findLastIndex((line) => WORDY.test(line));
  const down = below.findIndex((line) => WORDY.test(line));
  const top = guess + (near(above[up], guess - above.length + up) ?? 0);
  const bottom = guess + quote.length + (near(below[down], guess + quote.length + down) ?? 0);
  const span = { start: Math.max(0, top), end: Math.min(lines.length, bottom) };
  const survivors = voters.filter(([, line]) => placesOf(lines, line).length > 0);
  return {
    span: lines.slice(span.start, Math.max(0, span.end)).some(Boolean) ? span : undefined,
    likeness: survivors.length / Math.max(1, voters.length),
  };
}

/** A file's lines are indexed once, however many facts cite it. */
const indexes = new WeakMap<string[], Map<string, number[]>>();

/** Where a line stands, at any depth of indentation. */
function placesOf(lines: string[], wanted = ""): number[] {
  let places = indexes.get(lines);
  if (!places) {
    indexes.set(lines, (places = new Map()));
    for (const [index, line] of lines.entries()) {
      if (!places.get(line.trim())?.push(index)) places.set(line.trim(), [index]);
    }
  }
  return places.get(wanted.trim()) ?? [];
}

function nearest(places: number[], to: number): number | undefined {
  return places.toSorted((one, other) => Math.abs(one - to) - Math.abs(other - to))[0];
}

function outdented(lines: string[]): string {
  const depth = lines
    .filter(Boolean)
    .reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  return lines.map((line) => line.slice(depth)).join("\n");
}
