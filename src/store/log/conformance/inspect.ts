import assert from "node:assert/strict";
import { hasCode } from "../../../base/errors.ts";
import type { Log, StoredEntry } from "../port.ts";
import type { FullBatch } from "./samples.ts";

export async function readAll(log: Log, pageSize = 500): Promise<StoredEntry[]> {
  const entries: StoredEntry[] = [];
  for (let after = 0; ; ) {
    const page = await log.read(after, pageSize);
    if (page.length === 0) return entries;
    assert.ok(page.length <= pageSize, "a page is longer than its limit");
    for (const stored of page) {
      assert.ok(stored.position > after, "positions must rise");
      after = stored.position;
      entries.push(stored);
    }
  }
}

export function idsOf(entries: readonly { id: string }[]): string[] {
  return entries.map(({ id }) => id);
}

/** How much of a batch is stored, looking at each of its entries and contents, and its cursor. */
export async function extentOf(log: Log, batch: FullBatch): Promise<"all" | "some" | "nothing"> {
  const parts = await Promise.all([
    ...batch.entries.flatMap(({ id, key }) => [log.findById(id), log.findByKey(key)]),
    ...batch.contents.map(({ hash }) => log.getContent(hash)),
    log.getCursor(batch.cursor.name),
  ]);
  const missing = parts.filter((part) => part === undefined).length;
  if (missing === 0) return "all";
  return missing === parts.length ? "nothing" : "some";
}

/** The result, or nothing if the call was refused with `code`. Any other error is a failure. */
export async function unlessRefused<T>(code: string, call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasCode(error, code)) return undefined;
    throw error;
  }
}

/** The index of the one rival who got a result. */
export function soleWinner(results: readonly unknown[]): number {
  assert.equal(results.filter(Boolean).length, 1, "exactly one rival must win");
  return results.findIndex(Boolean);
}
