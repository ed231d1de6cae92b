/** Longer than this, a run of characters is a text in a script without spaces, or data. */
const SPLIT_WORD = /(?<=\s)[!-~]{1,200}$/;

/** At most `most` characters, and no part of a word: no rule can recognise half a token. */
export function cutAtWord(text: string, most: number): string {
  if (text.length <= most) return text;
  const kept = text.slice(0, most).toWellFormed();
  return /\s/.test(text.charAt(most)) ? kept : kept.replace(SPLIT_WORD, "").trimEnd();
}
