import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ifThere } from "../../review/texts.ts";
import type { BytesRef } from "../../store/ledger/content.ts";
import { compare } from "./compare.ts";
import { type EntryChange, isBlob } from "./raw-diff.ts";
import type { FileChange, FileVersion } from "./schema.ts";
import { type Git, neutralRepository, run, withScratch } from "./scratch.ts";

const SHA256_OID_LENGTH = 64;
const PATCH = ["--binary", "--full-index"];

export type ReadBytes = (ref: BytesRef) => Promise<Buffer>;

export interface Patch {
  /** Not text: it holds each file's lines in that file's encoding. */
  bytes: Buffer;
  /** The files left out because they were too large to store, or have been erased or lost. */
  omitted: string[];
}

/** A patch for `git apply`, made from stored content alone. */
export function makePatch(
  files: readonly FileChange[],
  read: ReadBytes,
  { inOrder = false } = {},
): Promise<Patch> {
  return withContents(files, read, async (neutral, included, lacking) => {
    const omitted = lacking.map(({ path }) => path);
    const movedLinks = included.filter(isMovedLink);
    const others = included.filter((file) => !isMovedLink(file));
    const order = inOrder ? [await orderOption(neutral, others)] : [];
    const parts = [await compare(neutral, others, [...PATCH, ...order])];
    if (movedLinks.length > 0) {
      parts.push(await compare(neutral, movedLinks, [...PATCH, "--no-renames"]));
    }
    const bytes = Buffer.concat(parts);
    const unclear = included.some(({ path }) => path.includes(" /"));
    return { bytes: unclear ? quoteHeaders(bytes) : bytes, omitted };
  });
}

/** Has git print the files in this order. Its order file holds a pattern on each line. */
async function orderOption({ cwd }: Git, files: FileChange[]): Promise<string> {
  const patterns = files.map(({ path }) => path.replace(/[\\*?[#]/g, "\\$&").replaceAll("\n", "?"));
  await writeFile(join(cwd, "order"), `${patterns.join("\n")}\n`);
  return "-Oorder";
}

/** Gives `work` a repository with both sides of the files whose content there is, and no more. */
export function withContents<File extends EntryChange<FileVersion>, T>(
  files: readonly File[],
  read: ReadBytes,
  work: (neutral: Git, included: File[], lacking: File[]) => Promise<T>,
): Promise<T> {
  const refsOf = ({ before, after }: File) =>
    [before, after].flatMap((side) => side?.content ?? []);
  // A binary patch names its blobs by id, so it must use the ids of the repository it came from.
  const isSha256 = files.some(
    ({ before, after }) => (after ?? before)?.oid.length === SHA256_OID_LENGTH,
  );

  return withScratch(async (scratch) => {
    const neutral = await neutralRepository(isSha256 ? "sha256" : "sha1", scratch);
    const written = new Set<BytesRef>();
    for (const ref of new Set(files.filter((file) => !isTooLarge(file)).flatMap(refsOf))) {
      const bytes = await ifThere(read(ref));
      if (!bytes) continue;
      await writeFile(join(scratch, `blob-${written.size}`), bytes);
      written.add(ref);
    }
    const names = Array.from(written, (_, index) => `blob-${index}\n`).join("");
    await run(neutral, ["hash-object", "-w", "--no-filters", "--stdin-paths"], names);
    const isWhole = (file: File) =>
      !isTooLarge(file) && refsOf(file).every((ref) => written.has(ref));
    return work(
      neutral,
      files.filter(isWhole),
      files.filter((file) => !isWhole(file)),
    );
  });
}

export function isTooLarge({ before, after }: EntryChange<FileVersion>): boolean {
  return [before, after].some((side) => isBlob(side) && side.content === null);
}

/** A plain rename states no mode, so `git apply` would miss that a symlink or submodule has left. */
function isMovedLink({ oldPath, before }: FileChange): boolean {
  return oldPath !== null && !before?.mode.startsWith("100");
}

/** Where a folder's name ends in a space, older gits cannot read their own unquoted header. */
function quoteHeaders(patch: Buffer): Buffer {
  const header = /(?<=^|\n)diff --git a\/(.* \/.*) b\/\1\n/g;
  const quoted = patch.toString("latin1").replace(header, 'diff --git "a/$1" "b/$1"\n');
  return Buffer.from(quoted, "latin1");
}
