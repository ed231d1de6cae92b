import { editsIn, ifThere } from "../../review/texts.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import type { Side } from "../../store/workspace/workspace.ts";
import type { FileChange } from "./schema.ts";

const SEARCHED_CHARACTERS = 100_000;
const COMPARED_BYTES = 4_000_000;

/** Empty on the side where the file does not exist; null if it is not text, or is erased. */
export async function textOf(ledger: Ledger, file: FileChange, side: Side): Promise<string | null> {
  const version = file[side];
  if (!version) return "";
  if (file.binary || !version.content) return null;
  return (await ifThere(ledger.bytes(version.content)))?.toString() ?? null;
}

/** The first of the lines that a change brings, outside generated files. */
export async function addedLines(ledger: Ledger, files: readonly FileChange[]): Promise<string> {
  let lines = "";
  let allowance = COMPARED_BYTES;
  for (const file of files) {
    const size = (file.before?.size ?? 0) + (file.after?.size ?? 0);
    if (file.generated || file.additions === 0 || size > allowance) continue;
    allowance -= size;
    const edits = await editsIn({ text: (side) => textOf(ledger, file, side) });
    lines += `${edits.map(({ added }) => added).join("")}\n`;
    if (lines.length >= SEARCHED_CHARACTERS) break;
  }
  return lines.slice(0, SEARCHED_CHARACTERS).toWellFormed();
}
