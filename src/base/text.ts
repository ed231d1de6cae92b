/** What counts as text, and how bytes become it. The pages use this too, so it imports nothing. */

export const BOM = "\uFEFF";
const lenient = new TextDecoder();
const exact = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** For reading: without a byte order mark, and with U+FFFD for what is not UTF-8. */
export const decodeText = (bytes?: Uint8Array) => lenient.decode(bytes);

/** For editing: it encodes to the same bytes again. Nothing, unless they are UTF-8. */
export function decodeExactly(bytes: Uint8Array): string | undefined {
  try {
    return exact.decode(bytes);
  } catch {
    return undefined;
  }
}

/** Text is UTF-8 with no NUL. */
export const isText = (bytes: Uint8Array) => decodeExactly(bytes)?.includes("\0") === false;

/** Decodes a stream chunk by chunk, as `decodeText` would. No chunk means its end. */
export function streamDecoder(options?: { fatal: boolean }) {
  const decoder = new TextDecoder("utf-8", options);
  return (chunk?: Uint8Array) => decoder.decode(chunk, { stream: chunk !== undefined });
}

/** The encoding that a UTF-16 byte order mark announces. */
export function utf16Of([first, second]: Uint8Array) {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : undefined;
}

/** For source files: marked UTF-16, or else each line as UTF-8 or Latin-1. Null if it is binary. */
export function decodeAny(bytes: Buffer): string | null {
  const marked = utf16Of(bytes);
  if (marked) return new TextDecoder(marked).decode(bytes);
  if (bytes.subarray(0, 8000).includes(0)) return null;
  const decodeLine = (line: string) => decodeExactly(Buffer.from(line, "latin1")) ?? line;
  return decodeExactly(bytes) ?? bytes.toString("latin1").replace(/[^\n]+/g, decodeLine);
}

/** The byte order mark that starts the text, or "". */
export const bomOf = (text: string) => (text.startsWith(BOM) ? BOM : "");

export const withoutBom = (text: string) => text.slice(bomOf(text).length);

/** Takes a stream's text in turn, and gives the pieces that it completes or that outgrow `longest`. */
export function splitter(separator: string, longest = Infinity) {
  let unfinished = "";
  return (text: string): string[] => {
    const pieces = text.split(separator);
    pieces[0] = unfinished + pieces[0];
    unfinished = (pieces.at(-1)?.length ?? 0) > longest ? "" : (pieces.pop() ?? "");
    return pieces;
  };
}

/** Longer than this, a run of characters is a text in a script without spaces, or data. */
const SPLIT_WORD = /(?<=\s)[!-~]{1,200}$/;

/** At most `most` characters, and no part of a word: no rule can recognise half a token. */
export function cutAtWord(text: string, most: number): string {
  if (text.length <= most) return text;
  const kept = text.slice(0, most).toWellFormed();
  return /\s/.test(text.charAt(most)) ? kept : kept.replace(SPLIT_WORD, "").trimEnd();
}
