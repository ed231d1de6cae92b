import { fail } from "./errors.ts";
import { limits } from "./limits.ts";

/** Needs no escape, and is valid Unicode. */
const PLAIN_ASCII = /^[ !#-[\]-~]*$/;

/**
 * RFC 8785 text. It refuses what the RFC forbids, so that two values never share a hash.
 * Fields set to `undefined` count as absent, as they do in `JSON.stringify`.
 */
export function canonicalJson(value: unknown): string {
  return canonicalAt(0, value);
}

/** Refuses what has no canonical form. */
export function requireJson(value: unknown): void {
  canonicalJson(value);
}

function canonicalAt(depth: number, value: unknown): string {
  if (typeof value === "string") return quoted(value);
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return String(value);
  if (depth >= limits.jsonDepth) {
    fail(
      "LIMIT_EXCEEDED",
      `JSON is nested deeper than the limit of ${limits.jsonDepth}.`,
      "Nothing was stored. Flatten it and try again.",
    );
  }
  let parts = "";
  if (Array.isArray(value)) {
    for (const item of value) parts += `${parts && ","}${canonicalAt(depth + 1, item)}`;
    return `[${parts}]`;
  }
  if (!isPlainObject(value)) {
    fail(
      "INVALID_INPUT",
      `JSON cannot hold ${typeof value === "number" ? value : Object.prototype.toString.call(value)}.`,
      "Use strings, finite numbers, booleans, null, arrays and plain objects.",
    );
  }
  for (const key of Object.keys(value).sort()) {
    if (value[key] !== undefined)
      parts += `${parts && ","}${quoted(key)}:${canonicalAt(depth + 1, value[key])}`;
  }
  return `{${parts}}`;
}

function quoted(text: string): string {
  if (PLAIN_ASCII.test(text)) return `"${text}"`;
  if (text.isWellFormed()) return JSON.stringify(text);
  return fail(
    "INVALID_INPUT",
    "The text holds half of a surrogate pair, so it is not valid Unicode.",
    "It was probably cut in the middle of a character. Send the whole character, or none of it.",
  );
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || prototype === Object.prototype;
}

/** Every string value at any depth, with the name of the nearest field that holds it. */
export function stringsIn(value: unknown): [field: string, text: string][] {
  const found: [string, string][] = [];
  function visit(item: unknown, field: string): void {
    if (typeof item === "string") found.push([field, item]);
    else if (Array.isArray(item)) for (const each of item) visit(each, field);
    else if (isPlainObject(item)) for (const key of Object.keys(item)) visit(item[key], key);
  }
  visit(value, "");
  return found;
}

/** Nothing, where the text is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
