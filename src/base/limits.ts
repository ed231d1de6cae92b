import { fail } from "./errors.ts";

const MB = 1024 * 1024;

export const limits = {
  /** A larger file is recorded by hash and size only. */
  capturedFileBytes: 50 * MB,
  filesInRevision: 20_000,
  titleCharacters: 500,
  commentBytes: MB,
  documentBytes: 10 * MB,
  /** A longer output keeps its start and its end. */
  checkOutputBytes: MB,
  /** One source event, or one HTTP body. */
  inputBytes: 32 * MB,
  /** An imported file is stored all or nothing, so all of it is held in memory. */
  importedValues: 100_000,
  jsonDepth: 100,
  queryCharacters: 1_000,
  pageItems: 1_000,
  lockWaitMs: 30_000,
} as const;

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const [amount, unit] = bytes < MB ? [bytes / 1024, "KB"] : [bytes / MB, "MB"];
  return `${Number(amount.toFixed(1))} ${unit}`;
}

export function requireSize(what: string, bytes: number, limit: number): void {
  if (bytes <= limit) return;
  fail(
    "LIMIT_EXCEEDED",
    `${what} is ${formatBytes(bytes)}, over the limit of ${formatBytes(limit)}.`,
    "Nothing was stored. Shorten it, or split it into parts.",
  );
}

/** All of a stream, which is closed as soon as it passes the limit. */
export async function readUpTo(stream: AsyncIterable<Buffer>, name: string, limit: number) {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    requireSize(`What was read of ${name}`, size, limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
