import { verify } from "node:crypto";
import * as z from "zod";
import { jsonIn } from "../../base/json.ts";
import { memoizeUpTo } from "../../base/memoize.ts";
import { DID_PATTERN, keyOfDid } from "./did-key.ts";
import { type Event, isIntact, type SignedEvent } from "./event.ts";
import { checkPasskeySignature, isPasskey } from "./passkey.ts";
import { type Claim, verifyAll } from "./verifiers.ts";

const PAYLOAD_TYPE = "application/vnd.countersign.event+json";
const REMEMBERED_KEYS = 1_000;

export interface SigningKey {
  did: string;
  /** `isBusy` says that other work waits, so that another thread should do this if one can. */
  sign(message: Uint8Array, isBusy?: boolean): Promise<Uint8Array>;
}

export interface Signature {
  signer: string;
  /** The time that it signed, which is not the event's if it was made on another copy. */
  occurredAt?: string;
  /** A passkey signs no time, but the project that it was asked in. */
  project?: string;
  verifies: boolean;
}

/** What is signed, and yet may differ between copies of one event: its time and its writer. */
const stampSchema = z.tuple([z.string(), z.string(), z.string()]);
type Stamp = [occurredAt: string, writer: string, version: string];

interface Parts {
  signer: string;
  /** By the signer's own clock. */
  signedAt: string;
  stamp: Stamp;
  bytes: Buffer;
}

/** DSSE's pre-authentication encoding, which binds the bytes to what they are meant as. */
export function preAuthenticated(payloadType: string, payload: string | Uint8Array): Buffer {
  const header = `DSSEv1 ${Buffer.byteLength(payloadType)} ${payloadType} ${Buffer.byteLength(payload)} `;
  return Buffer.concat([Buffer.from(header), Buffer.from(payload)]);
}

export async function signEvent(event: Event, key: SigningKey, isBusy = false): Promise<string> {
  const signing = { signer: key.did, signedAt: new Date().toISOString(), stamp: stampOf(event) };
  const bytes = await key.sign(messageFor(event, signing), isBusy);
  return encode({ ...signing, bytes: Buffer.from(bytes) }, event);
}

/** The views and trust both ask about the same event, one after the other. */
const checked = new WeakMap<Event, Signature[]>();

/** Says which signatures verify. Whether their keys are trusted is another question. */
export async function checkSignatures(event: SignedEvent): Promise<Signature[]> {
  const known = checked.get(event);
  if (known) return known;
  const isWhole = isIntact(event);
  const signatures: Signature[] = [];
  for (const stored of event.signatures) {
    const signature = isPasskey(stored)
      ? await checkPasskeySignature(stored, event)
      : checkKeySignature(stored, event);
    signatures.push({ ...signature, verifies: isWhole && signature.verifies });
  }
  checked.set(event, signatures);
  return signatures;
}

function checkKeySignature(stored: string, event: Event): Signature {
  const { signer, stamp } = parse(stored, event);
  const claim = claimOf(stored, event);
  return { signer, occurredAt: stamp[0], verifies: !!claim && verify(null, ...claim) };
}

export type Fault = "EVENT_ALTERED" | "SIGNATURE_INVALID";

/**
 * The events that do not match their hashes, or of whose `signaturesOf` one does not verify.
 * Other threads are at work once this returns, so do something else before you await it.
 */
export async function faultsAmong(
  events: readonly SignedEvent[],
  signaturesOf = (event: SignedEvent) => event.signatures,
): Promise<Map<Event, Fault>> {
  const faults = new Map<Event, Fault>();
  const [claims, claimed]: [Claim[], Event[]] = [[], []];
  const byPasskey: [string, Event][] = [];
  for (const event of events) {
    if (!isIntact(event)) faults.set(event, "EVENT_ALTERED");
    for (const stored of faults.has(event) ? [] : signaturesOf(event)) {
      const claim = claimOf(stored, event);
      if (claim) claimed[claims.push(claim) - 1] = event;
      else if (isPasskey(stored)) byPasskey.push([stored, event]);
      else faults.set(event, "SIGNATURE_INVALID");
    }
  }
  const verdicts = await verifyAll(claims);
  const failed = claimed.filter((_, at) => !verdicts[at]);
  for (const [stored, event] of byPasskey)
    if (!(await checkPasskeySignature(stored, event)).verifies) failed.push(event);
  for (const event of failed) faults.set(event, "SIGNATURE_INVALID");
  return faults;
}

/** Nothing, unless it has the form of a key's signature. */
function claimOf(stored: string, event: Event): Claim | undefined {
  const parts = parse(stored, event);
  // Decoders pass over stray characters, which would give one signature many spellings.
  if (!DID_PATTERN.test(parts.signer) || stored !== encode(parts, event)) return undefined;
  return [messageFor(event, parts), publicKey(parts.signer), parts.bytes];
}

/** A signature of one copy of an event, as it is stored beside another copy. */
export function reencode(stored: string, from: Event, to: Event): string {
  return isPasskey(stored) ? stored : encode(parse(stored, from), to);
}

const publicKey = memoizeUpTo(REMEMBERED_KEYS, keyOfDid);

export function isSignedBy(did: string, message: Uint8Array, signature: Uint8Array): boolean {
  return DID_PATTERN.test(did) && verify(null, message, publicKey(did), signature);
}

function stampOf({ occurredAt, writer }: Event): Stamp {
  return [occurredAt, writer.name, writer.version];
}

/** Signer, time and base64, with spaces between; then the stamp, unless it is the event's own. */
function encode({ signer, signedAt, bytes, stamp }: Parts, event: Event): string {
  const own = stampOf(event);
  const encoded = `${signer} ${signedAt} ${bytes.toString("base64")}`;
  return stamp.every((part, at) => part === own[at])
    ? encoded
    : `${encoded} ${JSON.stringify(stamp)}`;
}

function parse(stored: string, event: Event): Parts {
  const [signer = "", signedAt = "", base64 = "", ...rest] = stored.split(" ");
  const stamp =
    (rest.length > 0 && stampSchema.safeParse(jsonIn(rest.join(" "))).data) || stampOf(event);
  return { signer, signedAt, bytes: Buffer.from(base64, "base64"), stamp };
}

/** `factHash` stands for type, subject, actor and payload. The keys are in RFC 8785's order. */
function messageFor(
  { factHash, format, key, source }: Event,
  { signedAt, stamp: [occurredAt, name, version] }: Omit<Parts, "bytes">,
) {
  const signed = { factHash, format, key, occurredAt, signedAt, source, writer: { name, version } };
  return preAuthenticated(PAYLOAD_TYPE, JSON.stringify(signed));
}
