import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import {
  type ContentRef,
  contentRef,
  isTextRef,
  refsOf,
  type Sealed,
  sealText,
  type TextRef,
  textRef,
} from "../../store/ledger/content.ts";
import {
  eventId,
  type LedgerEvent,
  type SignedEvent,
  sealEvent,
} from "../../store/ledger/event.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { defineEvent, isOfType } from "../../store/workspace/feature.ts";
import type { EventType } from "../../store/workspace/workspace.ts";
import type { Artifacts } from "./artifacts.ts";
import { KNOWN_TYPE, type SourceEvent, type SourceRecord, timeOf } from "./format.ts";

/** One of Pointbreak's records as it was, so that nothing is lost and its signature can be checked. */
export const recordKept = defineEvent({
  type: "pointbreak.kept",
  payload: z.object({
    record: textRef,
    /** Its long text, where Pointbreak kept that in a file and no review holds it. */
    text: textRef.optional(),
    /** Its type's code, unless that is unknown. */
    code: z.string().optional(),
    /** The key whose signature on it verified. Whose key that is, nothing here says. */
    signer: z.string().optional(),
    /** The event of a review that stands for it. */
    became: eventId.optional(),
    /** That event's texts: erasing one takes this copy too. */
    madeFrom: z.array(contentRef),
  }),
  noun: () => "original",
  async headline({ payload: { code = "record", signer } }) {
    return `Pointbreak ${code}, ${signer ? `signed there by ${signer}` : "with no verified signature"}`;
  },
  async searchText({ payload }, { ledger }) {
    if (payload.became) return "";
    return [await ledger.text(payload.record), await ledger.text(payload.text)].join("\n");
  },
});

const SOURCE = "pointbreak";
/** The same in every release, so that two imports of one store export the same bytes. */
const WRITER = { name: "countersign-pointbreak-import", version: "1" };
const NAME_CHARACTERS = 200;

/** Pointbreak names a person by their git identity, as Countersign does. */
export function actorOf({ writer: { actorId } }: Pick<SourceRecord, "writer">): string {
  const id = actorId
    .replace(/^actor:/, "")
    .replace(/\p{C}/gu, "\uFFFD")
    .slice(0, NAME_CHARACTERS)
    .toWellFormed();
  if (id === "local") return "person:local";
  if (/^git-(email|name):./.test(id)) return id.replace(/^git-\w+/, "person");
  return /^agent:./.test(id) ? id : `source:${SOURCE}/${id}`;
}

export type Seal = (text: string) => TextRef;

/** The events and content that a store becomes. Nothing in them depends on who imports, or when. */
export class Translation {
  /** Each after those that it names. */
  readonly events: SignedEvent[] = [];
  readonly contents = new Map<string, Sealed>();
  readonly became = new Map<SourceRecord, LedgerEvent>();
  readonly artifacts: Artifacts;
  readonly #ledger: Ledger;

  constructor(ledger: Ledger, artifacts: Artifacts) {
    this.#ledger = ledger;
    this.artifacts = artifacts;
  }

  keep<Ref extends ContentRef>(content: Sealed<Ref>): Ref {
    this.contents.set(content.hash, content);
    return content.ref;
  }

  /** A headline and the event's long text, as paragraphs. */
  words(event: SourceEvent, headline?: string): string {
    const text = this.artifacts.texts.get(event);
    return [headline, text === null ? "[removed in Pointbreak]" : text]
      .filter(Boolean)
      .join("\n\n");
  }

  /**
   * What an earlier import made of the event stands, though the store may since have gained a
   * relation or lost a text. What a person may sign is always made anew, from the verified source.
   */
  async add<Payload>(
    event: SourceEvent,
    type: EventType<Payload>,
    subject: string,
    payloadOf: (seal: Seal) => NoInfer<Payload>,
  ): Promise<LedgerEvent<Payload>> {
    const identity = [event.idempotencyKey, event.payloadHash, event.writer.actorId];
    const key = sha256(JSON.stringify(identity));
    let drawn = 0;
    const payload = payloadOf((text) =>
      this.keep(sealText(text, JSON.stringify([...identity, drawn++]))),
    );
    const held = type.needsAuthority
      ? undefined
      : await this.#ledger.findByKey({ source: SOURCE, key });
    const made =
      held && isOfType(held, type) && isLike(held.payload, payload)
        ? held
        : eventFor(event, { type: type.type, subject, key, payload });
    this.events.push(made);
    this.became.set(event, made);
    return made;
  }

  /** `ingest` only says how the record reached that copy of the store. */
  keepOriginal(original: SourceRecord, signer: string | undefined, proposal?: string): void {
    const { ingest: _, ...record } = original;
    const json = canonicalJson(record);
    const became = this.became.get(original);
    const text = became ? undefined : this.artifacts.texts.get(original as SourceEvent);
    const subject = became?.subject ?? proposal;
    const key = sha256(JSON.stringify([json, subject, became?.id, Boolean(text)]));
    const payload = {
      record: this.keep(sealText(json, json)),
      text:
        text && !json.includes(JSON.stringify(text))
          ? this.keep(sealText(text, `text ${json}`))
          : undefined,
      code: KNOWN_TYPE.exec(String(record.eventType))?.[0],
      signer,
      became: became?.id,
      madeFrom: refsOf(became?.payload).filter(isTextRef),
    };
    this.events.push(
      eventFor(original, { type: recordKept.type, subject: subject ?? sha256(key), key, payload }),
    );
  }
}

/**
 * Anyone can sync in an event under any key, so a stored one is reused only if it is about the
 * same code.
 */
function isLike(held: unknown, made: unknown): boolean {
  const identityOf = (payload: unknown) => {
    const { objectId, change } = payload as { objectId?: string; change?: { hunksOnly?: true } };
    return `${objectId} ${change?.hunksOnly}`;
  };
  return identityOf(held) === identityOf(made);
}

function eventFor<Payload>(
  record: SourceRecord,
  event: { type: string; subject: string; key: string; payload: Payload },
) {
  const occurredAt = timeOf(record.occurredAt).toISOString();
  const sealed = sealEvent({ ...event, actor: actorOf(record), source: SOURCE, occurredAt });
  return { ...sealed, writer: WRITER, signatures: [] };
}
