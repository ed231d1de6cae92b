import { randomUUID } from "node:crypto";
import * as z from "zod";
import { jsonIn } from "../../base/json.ts";
import type { Batch, Log, StoredEntry } from "../../store/log/port.ts";

/**
 * A place in a log. It names the entry there, so that a log which was replaced or restored does not
 * know it, and the last rewind that its reader has heard of.
 */
const logCursor = z.object({ position: z.int().min(0), entry: z.string(), heard: z.string() });

/** Signatures that an entry gains later lie behind its readers. A rewind sends them back for them. */
const rewinds = z.array(z.object({ name: z.string(), position: z.int() }));
const REWINDS = "exchange rewinds";
const KEPT_REWINDS = 100;

export function cursorAt(last: StoredEntry | undefined, heard: string): string {
  return JSON.stringify({ position: last?.position ?? 0, entry: markOf(last), heard });
}

export async function knowsCursor(log: Log, cursor: string): Promise<boolean> {
  const at = logCursor.safeParse(jsonIn(cursor)).data;
  return at !== undefined && markOf(await entryAt(log, at.position)) === at.entry;
}

/** The last entry that the cursor's reader need not read again, and the rewind that it then knows. */
export async function resume(log: Log, cursor: string | undefined) {
  const all = await rewindsOf(log);
  const heard = all.at(-1)?.name ?? "";
  if (cursor === undefined || !(await knowsCursor(log, cursor))) return { last: undefined, heard };
  const at = logCursor.parse(JSON.parse(cursor));
  const index = all.findIndex(({ name }) => name === at.heard);
  if (index < 0 && all.length === KEPT_REWINDS) return { last: undefined, heard };
  const unheard = all.slice(index + 1).map(({ position }) => position - 1);
  return { last: await entryAt(log, Math.min(at.position, ...unheard)), heard };
}

export async function rewindTo(log: Log, position: number): Promise<Batch["cursor"]> {
  const all = [...(await rewindsOf(log)), { name: randomUUID(), position }];
  return { name: REWINDS, value: JSON.stringify(all.slice(-KEPT_REWINDS)) };
}

async function rewindsOf(log: Log) {
  return rewinds.parse(JSON.parse((await log.getCursor(REWINDS)) ?? "[]"));
}

async function entryAt(log: Log, position: number): Promise<StoredEntry | undefined> {
  return position > 0 ? (await log.read(position - 1, 1))[0] : undefined;
}

function markOf(entry: StoredEntry | undefined): string {
  return entry ? `${entry.id} ${entry.recordedAt}` : "";
}
