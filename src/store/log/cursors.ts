import type { Lease, Log } from "./port.ts";

/** A cursor whose value is JSON. */
export async function readCursor<Value>(log: Log, name: string): Promise<Value | undefined> {
  const text = await log.getCursor(name);
  return text ? JSON.parse(text) : undefined;
}

export async function writeCursor(log: Log, name: string, value: unknown, lease?: Lease) {
  await log.append({ entries: [], lease, cursor: { name, value: JSON.stringify(value) } });
}
