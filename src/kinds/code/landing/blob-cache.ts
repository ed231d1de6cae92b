import { limits } from "../../../base/limits.ts";
import { memoize } from "../../../base/memoize.ts";
import { bareLinesOf } from "../../../review/lines.ts";
import { blobSizes, isBinary } from "../blobs.ts";
import { type Entry, type EntryChange, isBlob, unreadableOutput } from "../raw-diff.ts";
import { type Git, run } from "../scratch.ts";

/** The files of commits, each read once. One that is too large for a revision is not read. */
export function blobCache(repository: Git) {
  const blobs = new Map<string, Buffer | undefined>();

  async function load(entries: (Entry | null)[]): Promise<void> {
    const wanted = entries.filter(isBlob).filter(({ oid }) => !blobs.has(oid));
    if (wanted.length === 0) return;
    const sizes = [...(await blobSizes(repository, wanted))].filter(
      ([, size]) => size <= limits.capturedFileBytes,
    );
    const asked = sizes.map(([oid]) => `${oid}\n`).join("");
    const output = await run(repository, ["cat-file", "--batch=", "--buffer"], asked);
    // Each blob has a newline before it and after it.
    if (output.length !== sizes.reduce((sum, [, size]) => sum + size + 2, 0)) {
      throw unreadableOutput();
    }
    for (const { oid } of wanted) blobs.set(oid, undefined);
    let offset = 1;
    for (const [oid, size] of sizes) {
      blobs.set(oid, output.subarray(offset, offset + size));
      offset += size + 2;
    }
  }

  async function bytes(entry: Entry): Promise<Buffer | undefined> {
    await load([entry]);
    return blobs.get(entry.oid);
  }

  /** Empty where there is no file, and null if it is not text. */
  async function text(entry: Entry | null): Promise<string | null> {
    const found = entry ? await bytes(entry) : Buffer.alloc(0);
    return found && !isBinary(found) ? found.toString() : null;
  }

  return {
    bytes,
    text,
    /** Reads many at once, which is far quicker than one by one. */
    preload: (changes: readonly EntryChange[]) =>
      load(changes.flatMap(({ before, after }) => [before, after])),
    lineSet: memoize(
      (entry) => entry?.oid ?? "",
      async (entry: Entry | null) => {
        const found = await text(entry);
        return found === null ? null : new Set(bareLinesOf(found));
      },
    ),
  };
}
