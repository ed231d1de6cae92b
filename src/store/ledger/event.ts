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
  const { id, factHash } = hashesOf(draft, draft);
  const [format, writer] = [formats.event.current, program];
  return { id, format, type, subject, actor, source, key, occurredAt, payload, writer, factHash };
}

function hashesOf({ subject, actor, source, key }: Draft, { type, payload }: Statement) {
  const factHash = hashJson({ actor, payload, subject, type });
  return { factHash, id: sha256(JSON.stringify([source, key, factHash])) };
}

export function isIntact(event: Event): boolean {
  try {
    const { id, factHash } = hashesOf(event, event.asWritten ?? event);
    return id === event.id && factHash === event.factHash;
  } catch {
    // A payload with no canonical form throws, and no writer can have hashed it.
    return false;
  }
}

export function logKey({ source, key }: Pick<Draft, "source" | "key">): string {
  return sha256(JSON.stringify([source, key]));
}

/** The fields that are stored and sent, as they were written and always in this order. */
export function bodyOf(event: Event) {
  const { format, subject, actor, source, key, occurredAt, writer, factHash } = event;
  const { type, payload } = event.asWritten ?? event;
  return { format, type, subject, actor, source, key, occurredAt, payload, writer, factHash };
}

export function toEntry(
  event: Event,
  tags: readonly string[],
  signatures: readonly string[] = [],
): Entry {
  return {
    id: event.id,
    key: logKey(event),
    body: JSON.stringify(bodyOf(event)),
    tags,
    signatures,
  };
}

/** The event as it was written, which is how it travels. `upgraded` gives it as rules read it. */
export function fromEntry(entry: StoredEntry): StoredEvent | Unreadable {
  return parseEntry(entry, formats.event.current);
}

export function parseEntry(entry: StoredEntry, newestFormat: number): StoredEvent | Unreadable {
  const { id, position, body, recordedAt, signatures, arrival } = entry;
  if (!ID_PATTERN.test(id)) return { id: sha256(String(id)), position, unreadable: "invalid" };
  try {
    const json: unknown = JSON.parse(body);
    const { format } = versioned.parse(json);
    if (format > newestFormat) return { id, position, unreadable: "newer", format };
    // Spreading these would cost more than parsing does.
    const local = { id, position, recordedAt, signatures };
    return Object.assign(eventBody.parse(json), local, arrival !== undefined && { arrival });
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
