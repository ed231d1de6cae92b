const COMMON =
  `the a of to and in is that for it with on this when retry request cache queue timeout user order
   payment test error schema index token session release migration worker limit deploy config`.split(
    /\s+/,
  );
const SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo zu".split(" ");

/** Seeded text with a natural spread: a few words are everywhere, and most are rare. */
export function seededProse(seed) {
  let state = seed;
  const random = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  const below = (count) => Math.floor(random() * count);
  const word = () => wordOfRank(Math.floor(100_000 ** random()) - 1);
  const words = (count) => Array.from({ length: count }, word).join(" ");
  return { below, words, pick: (items) => items[below(items.length)] };
}

export function wordOfRank(rank) {
  return (
    COMMON[rank] ??
    Array.from(rank.toString(20), (digit) => SYLLABLES[Number.parseInt(digit, 20)]).join("")
  );
}
