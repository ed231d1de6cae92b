import { limits } from "../../../base/limits.ts";
import { memoize } from "../../../base/memoize.ts";
import { bareLinesOf } from "../../../review/lines.ts";
import { blobSizes, isBinary, readBlobs } from "../blobs.ts";
import { type Entry, type EntryChange, isBlob } from "../raw-diff.ts";
import type { Git } from "../scratch.ts";

/** The files of commits, each read once. One that is too large for a revision is not read. */
export function blobCache(repository: Git) {
  const blobs = new Map<string, Buffer | undefined>();

  async function load(entries: (Entry | null)[]): Promise<void> {
    const wanted = entries.filter(isBlob).filter(({ oid }) => !blobs.has(oid));
    if (wanted.length === 0) return;
    const sizes = [...(await blobSizes(repository, wanted))].filter(
      ([, size]) => size <= limits.capturedFileBytes,
    );
    const found = await readBlobs(repository, new Map(sizes));
    for (const { oid } of wanted) blobs.set(oid, found.get(oid));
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
