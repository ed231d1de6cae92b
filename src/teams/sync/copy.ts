import * as z from "zod";
import { formats, newerFormat } from "../../base/formats.ts";
import { ID_PATTERN, shortId } from "../../base/ids.ts";
import { jsonIn } from "../../base/json.ts";
import { eventId, isIntact, type SignedEvent } from "../../store/ledger/event.ts";
import { checkSignatures, reencode } from "../../store/ledger/signature.ts";
import { fitsItsType } from "../../store/views/fit.ts";
import type { Catalogue } from "../../store/workspace/workspace.ts";
import type { Copy, Problem } from "./replica.ts";

// Engines may rely on valid Unicode without NUL.
const word = z.string().refine((text) => text.isWellFormed() && !text.includes("\0"));

/** Its order is the order of an event's file. A replica's own bookkeeping is not among the fields. */
const signedEvent = z.object({
  id: eventId,
  format: z.int().positive(),
  type: word,
  subject: word,
  actor: word,
  source: word,
  key: word,
  occurredAt: word.refine((time) => !Number.isNaN(Date.parse(time))),
  payload: z.record(z.string(), z.unknown()),
  writer: z.object({ name: word, version: word }),
  factHash: eventId,
  signatures: z.array(word),
});

const FIELDS = signedEvent.keyof().options;

/** Equal events give equal bytes, whichever replica they come from. */
export function copyOf(event: SignedEvent): Copy {
  const all = { ...event, signatures: [...new Set(event.signatures)].sort() };
  const fields = FIELDS.map((field) => [field, all[field]]);
  return { id: event.id, text: `${JSON.stringify(Object.fromEntries(fields))}\n` };
}

/** A copy's fields, unchecked. It throws for an event of a newer format. */
export function uncheckedFields({ id, text }: Copy, where: string): { [field: string]: unknown } {
  const json = jsonIn(text);
  const fields = (json instanceof Object ? json : {}) as { [field: string]: unknown };
  const { format } = fields;
  if (typeof format === "number" && Number.isSafeInteger(format) && format > formats.event.current)
    throw newerFormat("event", format, `Event ${nameOf(id)} of ${where}`);
  return fields;
}

/** The event in a copy, if it has the form of one. */
export function eventIn(copy: Copy, where: string): SignedEvent | undefined {
  return signedEvent.safeParse(uncheckedFields(copy, where)).data;
}

/** Checks a copy's hashes, its payload, and the signatures that `toVerify` picks. */
export async function check(
  copy: Copy,
  where: string,
  catalogue: Catalogue,
  toVerify: (event: SignedEvent) => readonly string[],
): Promise<SignedEvent | Problem> {
  const refuse = (code: Problem["code"], fault: string) => problemWith(copy.id, code, fault);
  const event = eventIn(copy, where);
  if (!event) return refuse("EVENT_INVALID", "is not a well-formed event");
  const signatures = toVerify(event);
  // A signature verifies only on a whole event, so most events are hashed just once.
  const isProven = signatures.length > 0 && (await allVerify({ ...event, signatures }));
  if (event.id !== copy.id || !(isProven || isIntact(event))) {
    return refuse("EVENT_ALTERED", "does not match its hash");
  }
  if (!fitsItsType(event, catalogue)) {
    return refuse("EVENT_INVALID", `is not a well-formed ${event.type}`);
  }
  if (signatures.length > 0 && !isProven) {
    return refuse("SIGNATURE_INVALID", "has a signature that does not verify");
  }
  return event;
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

async function allVerify(event: SignedEvent): Promise<boolean> {
  return (await checkSignatures(event)).every(({ verifies }) => verifies);
}

export function unseen(event: SignedEvent, held: SignedEvent): string[] {
  return event.signatures.filter((each) => !held.signatures.includes(reencode(each, event, held)));
}

function nameOf(id: string): string {
  return ID_PATTERN.test(id) ? shortId(id) : "with no id";
}
