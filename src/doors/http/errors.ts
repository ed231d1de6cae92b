import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { explain } from "../../base/errors.ts";

const STATUS: Record<string, ContentfulStatusCode> = {
  INVALID_INPUT: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  FOREIGN_ORIGIN: 403,
  PERSON_REQUIRED: 403,
  NOT_FOUND: 404,
  CONTENT_UNAVAILABLE: 410,
  LIMIT_EXCEEDED: 413,
  RATE_LIMITED: 429,
  INTERNAL: 500,
  STORE_CORRUPT: 500,
  STORE_DENIED: 500,
  STORE_IO: 500,
  STORE_BUSY: 503,
  STORE_READ_ONLY: 503,
  STORE_UNREACHABLE: 503,
  DISK_FULL: 507,
};

/** Any other refusal is a conflict with what the ledger holds. */
export function statusOf(code: string): ContentfulStatusCode {
  return STATUS[code] ?? 409;
}

export function answerError(thrown: unknown, c: Context): Response {
  const error = explain(thrown);
  const status = statusOf(error.code);
  const isPage = c.req.header("sec-fetch-dest") === "document";
  return isPage ? c.text(`${error.message}\n${error.hint}\n`, status) : c.json({ error }, status);
}
