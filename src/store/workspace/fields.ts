import * as z from "zod";
import { limits, requireSize } from "../../base/limits.ts";

/** Input and output fields that many operations share. */

export const idInput = z.string().min(1, "give an id, or a unique prefix of one");

export const titleInput = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(limits.titleCharacters, `must be at most ${limits.titleCharacters} characters`);

export const messageInput = z.string().refine((text) => {
  requireSize("The message", Buffer.byteLength(text), limits.commentBytes);
  return text.trim() !== "";
}, "must not be empty");

export const pageSize = (fallback: number) =>
  z.int().min(1).max(limits.pageItems).default(fallback);

export const refusal = z.object({ code: z.string(), message: z.string(), hint: z.string() });

export const authored = z.object({ id: z.string(), actor: z.string(), occurredAt: z.string() });

export function authorship({ id, actor, occurredAt }: z.output<typeof authored>) {
  return { id, actor, occurredAt };
}

/** Splits `limit + 1` rows into a page, and the key that the next page starts after. */
export function paged<Row, Key>(rows: Row[], limit: number, keyOf: (row: Row) => Key) {
  const page = rows.slice(0, limit);
  const last = page.at(-1);
  return { page, next: rows.length > limit && last ? keyOf(last) : null };
}
