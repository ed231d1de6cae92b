import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { canonicalJson, stringsIn } from "../../base/json.ts";
import type { Content } from "../log/port.ts";

/** Captured bytes: unsalted, so that equal files are stored once. */
export type BytesRef = `bytes:${string}`;
/** Typed text behind a salt: equal remarks are erased apart, and a short one cannot be guessed. */
export type TextRef = `text:${string}`;
/** Canonical JSON that may name further content. */
export type TreeRef = `tree:${string}`;
export type ContentRef = BytesRef | TextRef | TreeRef;

const REF_PATTERN = /^(bytes|text|tree):[0-9a-f]{64}$/;
const SALT_BYTES = 16;

const refSchema = <Ref extends ContentRef>(pattern: RegExp) =>
  z.string().regex(pattern) as unknown as z.ZodType<Ref, Ref>;

export const bytesRef = refSchema<BytesRef>(/^bytes:[0-9a-f]{64}$/);
export const textRef = refSchema<TextRef>(/^text:[0-9a-f]{64}$/);
export const treeRef = refSchema<TreeRef>(/^tree:[0-9a-f]{64}$/);
export const contentRef = refSchema<ContentRef>(REF_PATTERN);

/** Content with its name, ready to store. */
export interface Sealed<Ref extends ContentRef = ContentRef> extends Content {
  ref: Ref;
}

export function sealBytes(bytes: Uint8Array): Sealed<BytesRef> {
  return seal("bytes", bytes);
}

/** `seed` must not be stored anywhere, or the salt could be worked out after an erasure. */
export function sealText(text: string | Uint8Array, seed: string): Sealed<TextRef> {
  const salt = Buffer.from(sha256(`salt ${seed}`), "hex").subarray(0, SALT_BYTES);
  return seal("text", Buffer.concat([salt, typeof text === "string" ? Buffer.from(text) : text]));
}

export function sealTree(node: unknown): Sealed<TreeRef> {
  return seal("tree", Buffer.from(canonicalJson(node)));
}

function seal<Form extends string>(form: Form, bytes: Uint8Array) {
  const hash = sha256(bytes);
  return { ref: `${form}:${hash}` as const, hash, bytes };
}

/** What was sealed, given the bytes as stored. */
export function unseal(ref: ContentRef, stored: Uint8Array): Buffer {
  const bytes = Buffer.from(stored.buffer, stored.byteOffset, stored.length);
  return isTextRef(ref) ? bytes.subarray(SALT_BYTES) : bytes;
}

export function hashOf(ref: ContentRef): string {
  return ref.slice(ref.indexOf(":") + 1);
}

export function isTextRef(ref: ContentRef): ref is TextRef {
  return ref.startsWith("text:");
}

export function isTreeRef(ref: ContentRef): ref is TreeRef {
  return ref.startsWith("tree:");
}

/** The content that a payload or tree node names. Refs are known by their form alone. */
export function refsIn(value: unknown): { field: string; ref: ContentRef }[] {
  return stringsIn(value)
    .filter(([, text]) => REF_PATTERN.test(text))
    .map(([field, ref]) => ({ field, ref: ref as ContentRef }));
}

export function refsOf(value: unknown): ContentRef[] {
  return refsIn(value).map(({ ref }) => ref);
}
