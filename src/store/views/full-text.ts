/** How text is put into an FTS5 table and asked for again, so that any input works as text. */

export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/gu;
const WORD = /[\p{L}\p{N}]/u;
const MARKS = /[^\p{L}\p{N}\p{M}\s]+/gu;
const CAMEL_CASE = /(?<![\p{L}\p{N}])\p{L}*?\p{Ll}\p{Lu}[\p{L}\p{N}]*/gu;
const MOST_TERMS = 32;
const EXCERPT = { before: 60, length: 200 };

/** Words that say nothing of a topic. */
export const FILLER = new Set(
  `a about after all also always an and any are as at be been before but by can could do does each
   every for from had has have how i if in into is it its may me must my never no not of on only or
   our should so such than that the their them then there these they this those to use used uses
   using was we were what when where which while who why will with would you your`.split(/\s+/),
);

/** `extras` holds what the tokenizer would lose: punctuation, and the parts of `camelCase`. */
export function indexed(text: string): [words: string, extras: string] {
  const marks = [...new Set(text.match(MARKS))].map(markToken);
  const parts = [...new Set(text.match(CAMEL_CASE))].map((name) =>
    name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " "),
  );
  return [spaced(text), [...marks, ...parts].join(" ")];
}

/** A term as an FTS5 query that cannot fail to parse. It finds whole words, by their stems. */
export function wholeTerm(term: string): string {
  return WORD.test(term) ? `"${spaced(term).replaceAll('"', '""')}"` : markToken(term);
}

/** The same, and the words that start with it. This reads every match before it gives the first. */
export function startingTerm(term: string): string {
  return WORD.test(term) ? `${wholeTerm(term)}*` : wholeTerm(term);
}

/** One line of the text, around the first place where the query shows. */
export function excerpt(text: string, query = ""): string {
  const found = [query, ...termsOf(query)]
    .map((term) => text.search(new RegExp(term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i")))
    .find((index) => index >= 0);
  const start = Math.max(0, (found ?? 0) - EXCERPT.before);
  const end = start + EXCERPT.length;
  const line = text.slice(start, end).toWellFormed().replace(/\s+/g, " ").trim();
  return `${start > 0 ? "…" : ""}${line}${end < text.length ? "…" : ""}`;
}

export function termsOf(query: string): string[] {
  return query
    .split(/[\s\0]+/)
    .filter(Boolean)
    .slice(0, MOST_TERMS);
}

/** Scripts written without spaces are indexed by character, and asked for as phrases. */
function spaced(text: string): string {
  return text.normalize("NFKC").replace(UNSPACED, " $& ").replaceAll("\0", " ");
}

/** A token that no word is likely to be. */
export function markToken(marks: string): string {
  return `0x${Buffer.from(marks).toString("hex")}0`;
}
