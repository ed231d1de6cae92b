import type { Edit } from "../../review/lines.ts";
import { editsIn, ifThere } from "../../review/texts.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import type { Side } from "../../store/workspace/workspace.ts";
import type { FileChange } from "./schema.ts";

const SEARCHED_CHARACTERS = 100_000;
const COMPARED_BYTES = 4_000_000;
/** Reading a file at all costs about as much as comparing this many bytes. */
const LEAST_FILE_COST = 4_000;

/** Empty on the side where the file does not exist; null if it is not text, or is erased. */
export async function textOf(ledger: Ledger, file: FileChange, side: Side): Promise<string | null> {
  const version = file[side];
  if (!version) return "";
  if (file.binary || !version.content) return null;
  return (await ifThere(ledger.bytes(version.content)))?.toString() ?? null;
}

/** The first edits of a change, outside generated files, from about `bytes` of them. */
export async function firstEdits(ledger: Ledger, files: readonly FileChange[], bytes: number) {
  const edits: Edit[] = [];
  let [characters, allowance] = [0, bytes];
  for (const file of files) {
    const size = (file.before?.size ?? 0) + (file.after?.size ?? 0);
    if (file.generated || size > allowance) continue;
    allowance -= Math.max(size, LEAST_FILE_COST);
    for (const edit of await editsIn({ text: (side) => textOf(ledger, file, side) })) {
      edits.push(edit);
      characters += edit.added.length;
    }
    if (characters >= SEARCHED_CHARACTERS) break;
  }
  return edits;
}

/** The first of the lines that a change brings. */
export async function addedLines(ledger: Ledger, files: readonly FileChange[]): Promise<string> {
  const adding = files.filter(({ additions }) => additions !== 0);
  const lines = (await firstEdits(ledger, adding, COMPARED_BYTES)).map(({ added }) => added);
  return lines.join("\n").slice(0, SEARCHED_CHARACTERS).toWellFormed();
}
