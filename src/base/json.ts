import canonicalize from "canonicalize";
import { fail } from "./errors.ts";
import { limits } from "./limits.ts";

/** RFC 8785 text. It refuses what the RFC forbids, so that two values never share a hash. */
export function canonicalJson(value: unknown): string {
  requireJson(value);
  return canonicalize(value) ?? "null";
}

/** Fields set to `undefined` count as absent, as they do in `JSON.stringify`. */
export function requireJson(value: unknown, depth = 0): void {
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return;
  if (typeof value === "string") return requireWellFormed(value);
  if (depth >= limits.jsonDepth) {
    fail(
      "LIMIT_EXCEEDED",
      `JSON is nested deeper than the limit of ${limits.jsonDepth}.`,
      "Nothing was stored. Flatten it and try again.",
    );
  }
  if (Array.isArray(value)) {
    for (const item of value) requireJson(item, depth + 1);
  } else if (isPlainObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      requireWellFormed(key);
      if (item !== undefined) requireJson(item, depth + 1);
    }
  } else {
    fail(
      "INVALID_INPUT",
      `JSON cannot hold ${typeof value === "number" ? value : Object.prototype.toString.call(value)}.`,
      "Use strings, finite numbers, booleans, null, arrays and plain objects.",
    );
  }
}

function requireWellFormed(text: string): void {
  if (text.isWellFormed()) return;
  fail(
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
export function* stringsIn(value: unknown, field = ""): Generator<[field: string, text: string]> {
  if (typeof value === "string") yield [field, value];
  else if (Array.isArray(value)) for (const item of value) yield* stringsIn(item, field);
  else if (isPlainObject(value)) {
    for (const [key, item] of Object.entries(value)) yield* stringsIn(item, key);
  }
}

/** Nothing, where the text is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
