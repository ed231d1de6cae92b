import * as z from "zod";
import { formats, newerFormat } from "../../base/formats.ts";
import { ID_PATTERN, shortId } from "../../base/ids.ts";
import { isPlainObject, jsonIn } from "../../base/json.ts";
import { eventId, isIntact, type SignedEvent } from "../../store/ledger/event.ts";
import { checkSignatures, reencode } from "../../store/ledger/signature.ts";
import { fitsItsType } from "../../store/views/fit.ts";
import type { Catalogue } from "../../store/workspace/workspace.ts";
import type { Copy, Problem } from "./replica.ts";

/** A replica's own bookkeeping is not among the fields. */
const signedEvent = z.object({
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
});

/** Engines may rely on valid Unicode without NUL. One pass costs far less than a check of each field. */
function hasSoundWords(event: SignedEvent): boolean {
  const { type, subject, actor, source, key, occurredAt, writer, signatures } = event;
  const words = [type, subject, actor, source, key, occurredAt, writer.name, writer.version];
  const all = [...words, ...signatures].join(" ");
  return all.isWellFormed() && !all.includes("\0") && !Number.isNaN(Date.parse(occurredAt));
}

/** Equal events give equal bytes, whichever replica they come from. */
export function copyOf(event: SignedEvent): Copy {
  const { id, format, type, subject, actor, source, key, occurredAt, payload, writer, factHash } =
    event;
  const signatures = [...new Set(event.signatures)].sort();
  const fields = {
    id,
    format,
    type,
    subject,
    actor,
    source,
    key,
    occurredAt,
    payload,
    writer,
    factHash,
    signatures,
  };
  return { id, text: `${JSON.stringify(fields)}\n` };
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
  const event = signedEvent.safeParse(uncheckedFields(copy, where)).data;
  return event && hasSoundWords(event) ? event : undefined;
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
  return (await checkSignatures(event, true)).every(({ verifies }) => verifies);
}

export function unseen(event: SignedEvent, held: SignedEvent): string[] {
  return event.signatures.filter((each) => !held.signatures.includes(reencode(each, event, held)));
}

function nameOf(id: string): string {
  return ID_PATTERN.test(id) ? shortId(id) : "with no id";
}
