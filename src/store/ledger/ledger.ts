import { fail } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { shortId } from "../../base/ids.ts";
import type { Appended, Batch, Content, Log, StoredEntry } from "../log/port.ts";
import { type ContentRef, hashOf, unseal } from "./content.ts";
import {
  type Draft,
  type Event,
  isReadable,
  logKey,
  type StoredEvent,
  toEntry,
  type Unreadable,
} from "./event.ts";
import { contentsOf, HeldEvents } from "./held.ts";
import { upgraded } from "./upgrade.ts";

export const PAGE_EVENTS = 2_000;
const REMEMBERED = { texts: 2_000, characters: 2_000 };

export interface EventBatch extends Omit<Batch, "entries"> {
  events: readonly { event: Event; tags: readonly string[] }[];
  /** A passkey's signatures, by event id. */
  countersigned?: ReadonlyMap<string, string>;
}

export type Signer = (event: Event, isBusy: boolean) => Promise<string[]>;

export type ContentRead =
  | { state: "present"; bytes: Buffer }
  | { state: "missing" | "corrupt" }
  /** A person erased it. It stays on disk until the store is compacted. */
  | { state: "removed"; onDisk: boolean };

/** Events and content over any engine. This is the one read path: `verify` uses it too. */
export class Ledger {
  readonly log: Log;
  /** Answered by the views, once they are open. */
  isErased: (hash: string) => boolean = () => false;
  readonly held = new HeldEvents();
  readonly #sign: Signer;
  /** Short texts that were read and checked. A server shows the same titles and facts again and again. */
  readonly #texts = new Map<ContentRef, string>();
  #appending = 0;

  constructor(log: Log, sign: Signer = async () => []) {
    this.log = log;
    this.#sign = sign;
  }

  /** For events written here, which it signs. Those from elsewhere go to the log as they are. */
  async append(given: EventBatch): Promise<Appended[]> {
    const { events, contents = [], countersigned, ...batch } = given;
    const isBusy = this.#appending++ > 0 || events.length > 1;
    try {
      const held = this.held.namedBy(events);
      const signed = [...held, ...events].map(async ({ event, tags }) => {
        const signatures = await this.#sign(event, isBusy);
        return toEntry(event, tags, signatures.concat(countersigned?.get(event.id) ?? []));
      });
      const appended = await this.log.append({
        ...batch,
        entries: await Promise.all(signed),
        contents: this.unerased([...held.flatMap(contentsOf), ...contents]),
      });
      this.held.release(held);
      return appended.slice(held.length);
    } finally {
      this.#appending--;
    }
  }

  /** Erased content is never stored again, by a capture or by an import. */
  unerased(contents: readonly Content[]): Content[] {
    return contents.filter(({ hash }) => !this.isErased(hash));
  }

  /** Everything after a position, a page at a time. */
  async *pages(after: number): AsyncGenerator<(StoredEvent | Unreadable)[], undefined> {
    for (let position = after; ; ) {
      const entries = await this.log.read(position, PAGE_EVENTS);
      const last = entries.at(-1);
      if (!last) return;
      yield entries.map((entry) => upgraded(entry));
      position = last.position;
    }
  }

  async findById(id: string): Promise<StoredEvent | undefined> {
    const stored = asEvent(await this.log.findById(id));
    const held = stored ? undefined : this.held.event(id);
    // A held event reads as it will once it is appended.
    return held ? { ...held, signatures: await this.#sign(held, false) } : stored;
  }

  async findByKey(identity: Pick<Draft, "source" | "key">): Promise<StoredEvent | undefined> {
    return asEvent(await this.log.findByKey(logKey(identity)));
  }

  /** Content is rehashed on every read, so damage is never served as fact. */
  async content(ref: ContentRef): Promise<ContentRead> {
    const stored = this.held.content(hashOf(ref)) ?? (await this.log.getContent(hashOf(ref)));
    if (this.isErased(hashOf(ref))) return { state: "removed", onDisk: stored !== undefined };
    if (!stored) return { state: "missing" };
    if (sha256(stored) !== hashOf(ref)) return { state: "corrupt" };
    return { state: "present", bytes: unseal(ref, stored) };
  }

  /** For work that cannot go on without the content. */
  async bytes(ref: ContentRef): Promise<Buffer> {
    const content = await this.content(ref);
    if (content.state === "present") return content.bytes;
    return fail(
      "CONTENT_UNAVAILABLE",
      `Content ${shortId(hashOf(ref))} is ${content.state}.`,
      content.state === "removed"
        ? "A person erased it, and it cannot be brought back."
        : "Run `countersign verify` to see what else is affected.",
    );
  }

  /** For display: unavailable content reads as a note that says so. */
  text(ref: ContentRef): Promise<string>;
  text(ref: ContentRef | null | undefined): Promise<string | null>;
  async text(ref: ContentRef | null | undefined): Promise<string | null> {
    if (!ref) return null;
    const content = this.#remembered(ref) ?? (await this.#readText(ref));
    return typeof content === "string" ? content : `[content ${content.state}]`;
  }

  async json<Value>(ref: ContentRef): Promise<Value> {
    return JSON.parse(String(await this.bytes(ref)));
  }

  /** Nothing, where the content is erased, lost or damaged. */
  async findBytes(ref: ContentRef | undefined): Promise<Buffer | undefined> {
    const content = ref && (await this.content(ref));
    return content?.state === "present" ? content.bytes : undefined;
  }

  async findJson<Value>(ref: ContentRef | undefined): Promise<Value | undefined> {
    const content = ref && (this.#remembered(ref) ?? (await this.#readText(ref)));
    return typeof content === "string" ? JSON.parse(content) : undefined;
  }

  #remembered(ref: ContentRef): string | undefined {
    if (this.#texts.has(ref) && this.isErased(hashOf(ref))) this.#texts.delete(ref);
    return this.#texts.get(ref);
  }

  async #readText(ref: ContentRef) {
    const content = await this.content(ref);
    if (content.state !== "present") return content;
    const text = content.bytes.toString();
    if (this.#texts.size === REMEMBERED.texts) this.#texts.clear();
    if (text.length <= REMEMBERED.characters) this.#texts.set(ref, text);
    return text;
  }
}

function asEvent(entry: StoredEntry | undefined): StoredEvent | undefined {
  const record = entry && upgraded(entry);
  return record && isReadable(record) ? record : undefined;
}
