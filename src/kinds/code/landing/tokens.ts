import { decodeAny } from "../../../base/text.ts";
import { bareLinesOf } from "../../../review/lines.ts";
import type { Ledger } from "../../../store/ledger/ledger.ts";
import type { FileChange } from "../schema.ts";

/** Git takes UTF-16 for binary. A binary file larger than this is not read to find out. */
const SNIFFED_BYTES = 1_000_000;
const OPENING_TOKENS = 12;

/** A text without what a formatter changes: spacing, line breaks, quotes and optional punctuation. */
export interface Tokens {
  lines: string[];
  /** Each token, with a space on both sides. */
  stream: string;
  /** For each line, where the space before its first token is; and last, where the final one is. */
  starts: number[];
}

const OPTIONAL = /,(?=\s*[)\]}])|;(?=\s*\}|[ \t]*(?:$|\/\/))|\((\w+)\)(?=\s*=>)/gm;

export function tokenize(text: string): Tokens {
  const plain = text.replace(OPTIONAL, " $1 ").replaceAll("'", '"');
  const starts = [0];
  let stream = " ";
  const lines = bareLinesOf(text);
  for (const line of plain.split("\n", lines.length)) {
    for (const token of line.match(/[\p{L}\p{N}_]+|\S/gu) ?? []) stream += `${token} `;
    starts.push(stream.length - 1);
  }
  return { lines, stream, starts };
}

/** A line's tokens; a lone space if it has none. Lines count from 0. */
export function tokensOf({ stream, starts }: Tokens, line: number): string {
  return stream.slice(starts[line], (starts[line + 1] ?? 0) + 1);
}

/** The first tokens from a line's start on, which stay the same however lines are broken. */
export function openingOf({ stream, starts }: Tokens, line: number): string {
  const rest = stream.slice((starts[line] ?? 0) + 1);
  return rest.split(" ", OPENING_TOKENS).join(" ");
}

/** Both sides of a changed file, if both are text and neither is erased. */
export async function readSides(ledger: Ledger, file: FileChange) {
  const read = async (version: FileChange["after"]) => {
    if (!version) return "";
    if (!version.content || (file.binary && version.size > SNIFFED_BYTES)) return null;
    const bytes = await ledger.findBytes(version.content);
    return bytes ? decodeAny(bytes) : null;
  };
  const [before, after] = [await read(file.before), await read(file.after)];
  return before === null || after === null ? undefined : { before, after };
}
