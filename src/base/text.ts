/** What counts as text, and how bytes become it. The pages use this too, so it needs no Node. */

const BOM = "\uFEFF";
const lenient = new TextDecoder();
const exact = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** For reading: without a byte order mark, and with U+FFFD for what is not UTF-8. */
export const decodeText = (bytes?: Uint8Array) => lenient.decode(bytes);

/** For editing: it encodes to the same bytes again. Throws unless they are UTF-8. */
export const decodeExactly = (bytes: Uint8Array) => exact.decode(bytes);

/** Text is UTF-8 with no NUL. */
export function isText(bytes: Uint8Array): boolean {
  try {
    return !decodeExactly(bytes).includes("\0");
  } catch {
    return false;
  }
}

/** The byte order mark that starts the text, or "". */
export const bomOf = (text: string) => (text.startsWith(BOM) ? BOM : "");

export const withoutBom = (text: string) => text.slice(bomOf(text).length);

/** Longer than this, a run of characters is a text in a script without spaces, or data. */
const SPLIT_WORD = /(?<=\s)[!-~]{1,200}$/;

/** At most `most` characters, and no part of a word: no rule can recognise half a token. */
export function cutAtWord(text: string, most: number): string {
  if (text.length <= most) return text;
  const kept = text.slice(0, most).toWellFormed();
  return /\s/.test(text.charAt(most)) ? kept : kept.replace(SPLIT_WORD, "").trimEnd();
}
