import * as z from "zod";
import { formats } from "../../base/formats.ts";
import { hashJson, sha256 } from "../../base/hash.ts";
import { ID_PATTERN } from "../../base/ids.ts";
import { program } from "../../base/program.ts";
import type { Entry, StoredEntry } from "../log/port.ts";

export const eventId = z.string().regex(ID_PATTERN);

export interface Draft<Payload = unknown> {
  type: string;
  subject: string;
  actor: string;
  /** With `key`, the event's identity where it came from. */
  source: string;
  key: string;
  occurredAt: string;
  payload: Payload;
}

/** The part of an event that rules and pages read. */
export type LedgerEvent<Payload = unknown> = Pick<
  Event<Payload>,
  "id" | "type" | "subject" | "actor" | "occurredAt" | "payload"
>;

/** One immutable record of what happened. */
export interface Event<Payload = unknown> extends Draft<Payload> {
  id: string;
  factHash: string;
  format: number;
  writer: { name: string; version: string };
  /** Set where it was upgraded as it was read: what its hashes and signatures cover. */
  asWritten?: Statement;
}

/** The part of an event that a change of format may reword. */
export type Statement = Pick<Draft, "type" | "payload">;

/** An event with this replica's own, unsigned bookkeeping. */
export interface StoredEvent<Payload = unknown> extends Event<Payload> {
  position: number;
  recordedAt: string;
  signatures: readonly string[];
  arrival?: string;
}

/** A record that this program cannot take as an event. It is named, never printed. */
export interface Unreadable {
  position: number;
  id: string;
  unreadable: "newer" | "invalid" | "outdated";
  format?: number;
}

const versioned = z.object({ format: z.int().positive() });
const eventBody = versioned.extend({
  type: z.string(),
  subject: z.string(),
  actor: z.string(),
  source: z.string(),
  key: z.string(),
  occurredAt: z.string(),
  payload: z.unknown().refine((payload) => payload !== undefined),
  writer: z.object({ name: z.string(), version: z.string() }),
  factHash: z.string(),
});

/** The time is left out of both hashes, so a retry at another time is the same event. */
export function sealEvent<Payload>(draft: Draft<Payload>): Event<Payload> {
  const { type, subject, actor, source, key, occurredAt, payload } = draft;
  const factHash = hashJson({ type, subject, actor, payload });
  const id = sha256(JSON.stringify([source, key, factHash]));
  const fields = { type, subject, actor, source, key, occurredAt, payload };
  return { id, format: formats.event.current, ...fields, writer: program, factHash };
}

export function isIntact(event: Event): boolean {
  try {
    const { id, factHash } = sealEvent({ ...event, ...event.asWritten });
    return id === event.id && factHash === event.factHash;
  } catch {
    // A payload with no canonical form throws, and no writer can have hashed it.
    return false;
  }
}

export function logKey({ source, key }: Pick<Draft, "source" | "key">): string {
  return sha256(JSON.stringify([source, key]));
}

export function toEntry(
  { id, asWritten, ...rest }: Event,
  tags: readonly string[],
  signatures: readonly string[] = [],
): Entry {
  const body = { ...rest, ...asWritten };
  return { id, key: logKey(body), body: JSON.stringify(body), tags, signatures };
}

/** The event as it was written, which is how it travels. `upgraded` gives it as rules read it. */
export function fromEntry(entry: StoredEntry): StoredEvent | Unreadable {
  return parseEntry(entry, formats.event.current);
}

export function parseEntry(
  { body, key: _, ...local }: StoredEntry,
  newestFormat: number,
): StoredEvent | Unreadable {
  const { id, position } = local;
  if (!ID_PATTERN.test(id)) return { id: sha256(String(id)), position, unreadable: "invalid" };
  try {
    const json: unknown = JSON.parse(body);
    const { format } = versioned.parse(json);
    if (format > newestFormat) return { id, position, unreadable: "newer", format };
    return { ...eventBody.parse(json), ...local };
  } catch {
    return { id, position, unreadable: "invalid" };
  }
}

export function isReadable(record: StoredEvent | Unreadable): record is StoredEvent {
  return !("unreadable" in record);
}

export interface SignedEvent extends Event {
  signatures: readonly string[];
}
