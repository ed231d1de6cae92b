import * as z from "zod";
import { formats, newerFormat } from "../../base/formats.ts";
import { ID_PATTERN, shortId } from "../../base/ids.ts";
import { isPlainObject, jsonIn } from "../../base/json.ts";
import { bodyOf, eventId, type SignedEvent } from "../../store/ledger/event.ts";
import { faultsAmong, reencode } from "../../store/ledger/signature.ts";
import { fitsItsType } from "../../store/views/fit.ts";
import type { Catalogue } from "../../store/workspace/workspace.ts";
import type { Copy, Offer, Problem } from "./replica.ts";

/** A replica's own bookkeeping is not among the fields. */
const signedEvent = z.compile(
  z.object({
    id: eventId,
    format: z.int().positive(),
    type: z.string(),
    subject: z.string(),
    actor: z.string(),
    source: z.string(),
    key: z.string(),
    occurredAt: z.string(),
    payload: z.custom<Record<string, unknown>>(isPlainObject),
    writer: z.object({ name: z.string(), version: z.string() }),
    factHash: eventId,
    signatures: z.array(z.string()),
  }),
);

/** Engines may rely on valid Unicode without NUL. One pass costs far less than a check of each field. */
function hasSoundWords(event: SignedEvent): boolean {
  const { type, subject, actor, source, key, occurredAt, writer, signatures } = event;
  const words = [type, subject, actor, source, key, occurredAt, writer.name, writer.version];
  const all = [...words, ...signatures].join(" ");
  return all.isWellFormed() && !all.includes("\0") && !Number.isNaN(Date.parse(occurredAt));
}

/** Equal events give equal bytes, whichever replica they come from. */
export function copyOf(offer: Offer): Copy {
  if ("text" in offer) return offer;
  const { id } = offer;
  const signatures = [...new Set(offer.signatures)].sort();
  return { id, text: `${JSON.stringify(Object.assign({ id }, bodyOf(offer), { signatures }))}\n` };
}

/** A copy's fields, unchecked. It throws for an event of a newer format. */
export function uncheckedFields(offer: Offer, where: string): { [field: string]: unknown } {
  const fields = Object("text" in offer ? jsonIn(offer.text) : offer);
  const { format } = fields;
  if (typeof format === "number" && Number.isSafeInteger(format) && format > formats.event.current)
    throw newerFormat("event", format, `Event ${nameOf(offer.id)} of ${where}`);
  return fields;
}

/** The event in a copy, if it has the form of one. */
export function eventIn(offer: Offer, where: string): SignedEvent | undefined {
  const event = signedEvent.safeParse(uncheckedFields(offer, where)).data;
  return event && hasSoundWords(event) ? event : undefined;
}

/** Checks each copy's hashes, its payload, and the signatures that `toVerify` picks. */
export async function check(
  offers: readonly Offer[],
  where: string,
  catalogue: Catalogue,
  toVerify: (event: SignedEvent) => readonly string[],
): Promise<{ offer: Offer; checked: SignedEvent | Problem }[]> {
  const events = offers.map((offer) => eventIn(offer, where));
  const wellFormed = events.filter((event) => event !== undefined);
  const faults = await faultsAmong(wellFormed, toVerify);

  function verdict(id: string, event?: SignedEvent): SignedEvent | Problem {
    if (!event) return problemWith(id, "EVENT_INVALID", "is not a well-formed event");
    if (event.id !== id || faults.get(event) === "EVENT_ALTERED")
      return problemWith(id, "EVENT_ALTERED", "does not match its hash");
    if (!fitsItsType(event, catalogue))
      return problemWith(id, "EVENT_INVALID", `is not a well-formed ${event.type}`);
    if (faults.has(event))
      return problemWith(id, "SIGNATURE_INVALID", "has a signature that does not verify");
    return event;
  }
  return offers.map((offer, at) => ({ offer, checked: verdict(offer.id, events[at]) }));
}

/**
 * The held event with the signatures that it gains from another copy, if there are any. A copy
 * of another format gives none, since the same words may mean something else there.
 */
export function withSignaturesOf(event: SignedEvent, held: SignedEvent): SignedEvent | undefined {
  if (event.format !== held.format) return undefined;
  const gained = unseen(event, held).map((signature) => reencode(signature, event, held));
  return gained.length > 0 ? { ...held, signatures: [...held.signatures, ...gained] } : undefined;
}

export function problemWith(id: string, code: Problem["code"], fault: string): Problem {
  return { code, message: `Event ${nameOf(id)} ${fault}.`, eventId: id };
}

export function unseen(event: SignedEvent, held: SignedEvent): string[] {
  return event.signatures.filter((each) => !held.signatures.includes(reencode(each, event, held)));
}

function nameOf(id: string): string {
  return ID_PATTERN.test(id) ? shortId(id) : "with no id";
}
