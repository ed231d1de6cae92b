import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { formats } from "../../base/formats.ts";
import { sha256 } from "../../base/hash.ts";
import { jsonIn } from "../../base/json.ts";
import { formatBytes } from "../../base/limits.ts";

/** The bytes of a pack and of its index. docs/sync.md describes both. */

export const PACK_ITEMS = 4_000;
export const KEPT_NAMES = 500;
export const NAME_DIGITS = 32;
const PREFIX_BYTES = 4;
const KEY_DIGITS = 64;
const ITEM_LINE = /^[0-9a-f]{64} \d{1,9}$/;
/** Hashes and signatures are most of a pack, so more effort gains little. */
const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };

/** An event under its id, or content under its hash. */
export interface Item {
  key: string;
  bytes: Uint8Array;
}

const header = z.object({
  eventFormat: z.int().positive(),
  /** The packs that it was made from, directly or in turn. */
  replaces: z.array(z.string().regex(/^\d{8}-[0-9a-f]{32}$/)).max(KEPT_NAMES),
});
const indexHeader = header.extend({ bytes: z.int().min(0) });

export type Pack = z.output<typeof header> & { items: readonly Item[] };
/** What a pack may hold, by the start of each key. It can always be made again from the pack. */
export type Index = z.output<typeof indexHeader> & { count: number; prefixes: DataView };

export const prefixOf = (key: string) => Number.parseInt(key.slice(0, PREFIX_BYTES * 2), 16);
export const prefixAt = ({ prefixes }: Index, at: number) => prefixes.getUint32(at * PREFIX_BYTES);
export const digestOf = (file: Uint8Array) => sha256(file).slice(0, NAME_DIGITS);

export const bytesIn = (items: readonly Item[]) =>
  items.reduce((sum, { bytes }) => sum + bytes.length, 0);

export function packOf(items: readonly Item[], replaces: string[] = []): Pack {
  return { eventFormat: formats.event.current, replaces, items };
}

export function encodePack({ items, ...fields }: Pack): Buffer {
  const parts = items.flatMap(({ key, bytes }) => [Buffer.from(`${key} ${bytes.length}\n`), bytes]);
  return brotliCompressSync(Buffer.concat([jsonLine(fields), ...parts]), QUICKLY);
}

/** `where` names the file. It is unpacked only if it has its digest, and never past `mostBytes`. */
export function decodePack(file: Uint8Array, digest: string, mostBytes: number, where: string) {
  const refuse = (fault: string) =>
    fail(
      "PACK_DAMAGED",
      `${where} ${fault}.`,
      "Nothing of it was taken. If it is still being copied, wait. Else delete the file (in a git " +
        "remote, the ref), and have a store that holds it all run `export` or `sync --full` again.",
    );
  if (digestOf(file) !== digest) refuse("does not match the hash in its name");
  let plain: Buffer;
  try {
    plain = brotliDecompressSync(file, { maxOutputLength: mostBytes, chunkSize: 1024 * 1024 });
  } catch (error) {
    const isBomb = error instanceof RangeError;
    return refuse(isBomb ? `unpacks to more than ${formatBytes(mostBytes)}` : "does not unpack");
  }
  return parsePack(plain) ?? refuse("is not a well-formed pack");
}

function parsePack(plain: Buffer): Pack | undefined {
  let at = plain.indexOf("\n") + 1;
  const fields = header.safeParse(jsonIn(plain.toString("utf8", 0, at))).data;
  const items: Item[] = [];
  while (fields && at < plain.length && items.length < PACK_ITEMS) {
    const start = plain.indexOf(0x0a, at) + 1;
    const line = plain.toString("latin1", at, start - 1);
    if (!ITEM_LINE.test(line)) return undefined;
    at = start + Number(line.slice(KEY_DIGITS));
    items.push({ key: line.slice(0, KEY_DIGITS), bytes: plain.subarray(start, at) });
  }
  return fields && at === plain.length ? { ...fields, items } : undefined;
}

export function indexOf({ items, ...fields }: Pack): Index {
  const prefixes = new DataView(new ArrayBuffer(items.length * PREFIX_BYTES));
  for (const [at, { key }] of items.entries()) prefixes.setUint32(at * PREFIX_BYTES, prefixOf(key));
  return { ...fields, bytes: bytesIn(items), count: items.length, prefixes };
}

export function encodeIndex({ prefixes, count: _, ...fields }: Index, digest: string): Buffer {
  const body = Buffer.concat([jsonLine(fields), new Uint8Array(prefixes.buffer)]);
  return Buffer.concat([Buffer.from(checksum(body, digest)), body]);
}

/** Nothing, if it is damaged or belongs to another pack. */
export function decodeIndex(file: Uint8Array, digest: string): Index | undefined {
  const body = Buffer.from(file.subarray(NAME_DIGITS));
  if (Buffer.from(file.subarray(0, NAME_DIGITS)).toString() !== checksum(body, digest)) return;
  const start = body.indexOf("\n") + 1;
  const fields = indexHeader.safeParse(jsonIn(body.toString("utf8", 0, start))).data;
  const prefixes = new DataView(body.buffer, body.byteOffset + start, body.length - start);
  return fields && { ...fields, count: Math.floor(prefixes.byteLength / PREFIX_BYTES), prefixes };
}

const checksum = (body: Buffer, digest: string) =>
  digestOf(Buffer.concat([Buffer.from(digest), body]));
const jsonLine = (fields: object) => Buffer.from(`${JSON.stringify(fields)}\n`);
