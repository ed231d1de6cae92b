import { createHash } from "node:crypto";
import type { Readable } from "node:stream";
import { spawnGit } from "../../base/git.ts";
import { limits } from "../../base/limits.ts";
import { type BytesRef, hashOf } from "../../store/ledger/content.ts";
import { hasGeneratedMarker } from "./generated.ts";
import { type Entry, unreadableOutput } from "./raw-diff.ts";
import type { FileVersion } from "./schema.ts";
import { type Git, run } from "./scratch.ts";

/** Git's own test: a file is binary if it has a NUL this early. */
const SNIFFED_BYTES = 8_000;

export type StoreBytes = (bytes: Buffer) => Promise<BytesRef>;

export type StoredBlob = Omit<FileVersion, keyof Entry> & { binary: boolean; marked: boolean };

type Sizes = ReadonlyMap<string, number>;

const lines = (oids: Iterable<string>) => [...oids].map((oid) => `${oid}\n`).join("");

/** Sizes by object id. Blobs that the repository lacks are left out. */
export async function blobSizes(repository: Git, entries: readonly Entry[]) {
  const oids = lines(new Set(entries.map(({ oid }) => oid)));
  const output = await run(repository, ["cat-file", "--batch-check", "--buffer"], oids);
  const found = output.toString().matchAll(/^(\w+) blob (\d+)$/gm);
  return new Map([...found].map(([, oid = "", size]) => [oid, Number(size)]));
}

/** Hands the blobs to `store` one at a time. One over the limit is only hashed as it streams by. */
export function storeBlobs(repository: Git, sizes: Sizes, store: StoreBytes) {
  return eachBlob(repository, sizes, (read, size) => storeBlob(read, size, store));
}

export function readBlobs(repository: Git, sizes: Sizes) {
  return eachBlob(repository, sizes, readWhole);
}

async function eachBlob<T>(
  repository: Git,
  sizes: Sizes,
  take: (read: Read, size: number) => Promise<T>,
): Promise<Map<string, T>> {
  const { stdout, done } = spawnGit(
    [...repository.args, "cat-file", "--batch=%(objectname)", "--buffer"],
    { ...repository, input: lines(sizes.keys()) },
  );
  const read = reader(stdout, done);
  const blobs = new Map<string, T>();
  try {
    for (const [oid, size] of sizes) {
      await readPast(read, `${oid}\n`);
      blobs.set(oid, await take(read, size));
      await readPast(read, "\n");
    }
  } finally {
    stdout.destroy();
  }
  return blobs;
}

/** A blob that git lost after giving its size would otherwise shift all later ones. */
async function readPast(read: Read, expected: string): Promise<void> {
  if (String(await readWhole(read, expected.length)) !== expected) throw unreadableOutput();
}

async function storeBlob(read: Read, size: number, store: StoreBytes): Promise<StoredBlob> {
  if (size > limits.capturedFileBytes) {
    const hash = createHash("sha256");
    await read(size, (piece) => hash.update(piece));
    return { size, hash: hash.digest("hex"), content: null, binary: true, marked: false };
  }
  const bytes = await readWhole(read, size);
  const content = await store(bytes);
  const marked = hasGeneratedMarker(bytes);
  return { size, hash: hashOf(content), content, binary: isBinary(bytes), marked };
}

async function readWhole(read: Read, size: number): Promise<Buffer> {
  const bytes = Buffer.alloc(size);
  let filled = 0;
  await read(size, (piece) => {
    filled += piece.copy(bytes, filled);
  });
  return bytes;
}

export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, SNIFFED_BYTES).includes(0);
}

type Read = (length: number, use: (piece: Buffer) => void) => Promise<void>;

/** Reads exactly `length` bytes at each call, in the pieces that they arrive in. */
function reader(stream: Readable, done: Promise<void>): Read {
  const chunks: AsyncIterator<Buffer> = stream[Symbol.asyncIterator]();
  let rest: Buffer = Buffer.alloc(0);
  return async (length, use) => {
    for (let wanted = length; wanted > 0; ) {
      if (rest.length === 0) {
        const chunk = await chunks.next();
        if (chunk.done) throw await done.then(unreadableOutput);
        rest = chunk.value;
      }
      const piece = rest.subarray(0, wanted);
      use(piece);
      wanted -= piece.length;
      rest = rest.subarray(piece.length);
    }
  };
}
