import { stringsIn } from "../../base/json.ts";
import type { Event, StoredEvent } from "./event.ts";

/** An event that is not in the log, with its content in base64 by hash, so that it keeps as JSON. */
export interface HeldEvent {
  event: Event;
  tags: readonly string[];
  contents: Record<string, string>;
}

/** Events that this process can read, and that enter the log only with one that refers to them. */
export class HeldEvents {
  readonly #events = new Map<string, HeldEvent>();
  readonly #contents = new Map<string, Buffer>();

  add(held: HeldEvent): Event {
    this.#events.set(held.event.id, held);
    for (const { hash, bytes } of contentsOf(held)) this.#contents.set(hash, bytes);
    return held.event;
  }

  event(id: string): StoredEvent | undefined {
    const event = this.#events.get(id)?.event;
    return event && { ...event, position: 0, recordedAt: event.occurredAt, signatures: [] };
  }

  content(hash: string): Uint8Array | undefined {
    return this.#contents.get(hash);
  }

  namedBy(events: readonly { event: Event }[]): HeldEvent[] {
    if (this.#events.size === 0) return [];
    const texts = stringsIn(events.map(({ event }) => event.payload));
    return [...new Set(texts.flatMap(([, text]) => this.#events.get(text) ?? []))];
  }

  /** For events that are in the log by now. */
  release(stored: readonly HeldEvent[]): void {
    for (const { event, contents } of stored) {
      this.#events.delete(event.id);
      for (const hash of Object.keys(contents)) this.#contents.delete(hash);
    }
  }
}

export function contentsOf({ contents }: HeldEvent) {
  return Object.entries(contents).map(([hash, text]) => ({
    hash,
    bytes: Buffer.from(text, "base64"),
  }));
}
