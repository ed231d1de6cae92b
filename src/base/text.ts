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
