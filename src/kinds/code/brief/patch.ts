import { placeOf } from "../../../review/lines.ts";
import { ifThere } from "../../../review/texts.ts";
import type { BytesRef } from "../../../store/ledger/content.ts";
import { blobId } from "../carry.ts";
import { makePatch, type Patch, type ReadBytes } from "../patch.ts";
import type { FileChange, FileVersion } from "../schema.ts";
import { findMoves } from "./moves.ts";
import { cellsOf, isNotebook, sayLeftOut } from "./notebook.ts";
import { inReadingOrder } from "./order.ts";
import { sayHidden, withWhitespaceOf } from "./whitespace.ts";

/** A patch to read and not to apply. It reports all that it leaves out, and each moved block. */
export async function briefPatch(
  files: readonly FileChange[],
  read: ReadBytes,
  report: (line: string) => void,
): Promise<Patch> {
  const rewritten = new Map<BytesRef, Buffer>();
  const holding = (version: FileVersion | null, bytes: Buffer) => {
    if (!version) return null;
    const oid = blobId(bytes, version);
    rewritten.set(oid as BytesRef, bytes);
    return { ...version, oid, content: oid as BytesRef };
  };
  const bytesOf = async (side: FileVersion | null) =>
    side ? side.content && ifThere(read(side.content)) : Buffer.alloc(0);

  async function shortened(file: FileChange): Promise<FileChange> {
    if (file.binary) return file;
    const [old, next] = [await bytesOf(file.before), await bytesOf(file.after)];
    if (!old || !next) return file;
    const cells = isNotebook(file.path) && cellsOf(old.toString(), next.toString());
    if (cells) {
      report(`${file.path}: ${sayLeftOut(cells.leftOut)}`);
      const before = holding(file.before, Buffer.from(cells.before));
      return { ...file, before, after: holding(file.after, Buffer.from(cells.after)) };
    }
    const { before, hidden } = withWhitespaceOf(old.toString("latin1"), next.toString("latin1"));
    if (hidden === 0) return file;
    report(`${file.path}: ${sayHidden(hidden)}`);
    return { ...file, before: holding(file.before, Buffer.from(before, "latin1")) };
  }

  const shown: FileChange[] = [];
  for (const file of inReadingOrder(files)) shown.push(await shortened(file));
  const withLines = files.filter(({ path }) => !isNotebook(path));
  for (const { before, after } of await findMoves(withLines, read))
    report(`${placeOf(before)} moved to ${placeOf(after)}.`);
  return makePatch(shown, async (ref) => rewritten.get(ref) ?? read(ref), { inOrder: true });
}
