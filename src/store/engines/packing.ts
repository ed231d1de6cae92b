import { sha256 } from "../../base/hash.ts";
import { ID_PATTERN } from "../../base/ids.ts";
import { memoizeUpTo } from "../../base/memoize.ts";

// How format 2 of SQLite and PostgreSQL keeps text and content small. Any input comes back exactly.
// These rules are part of both formats: a change to them needs a migration.

/** A text in two parts: what it has in common with others of its kind, and what is its own. */
export interface Packed {
  /** The text with a gap for each hash, number and signature, such as `{"id":"<64>"}`. */
  template: string;
  /** What fills the gaps, in hex, and so half the size when stored as bytes. */
  digits: string;
}

// Two digits in a row always go into a gap, so nothing that remains can be mistaken for one.
const VALUE = /[0-9a-f]{8,}|\d{2,}| [A-Za-z0-9+/]{85}[AQgw]==/g;
const GAP = /<(\d{2,})>/;
/** The gap for 64 bytes in base64, which no run of digits has. */
const SIGNATURE = "00";
const SIGNATURE_DIGITS = 128;

export function pack(text: string): Packed {
  let digits = "";
  const template = text.replace(VALUE, (value) => {
    const isSignature = value.startsWith(" ");
    digits += isSignature ? Buffer.from(value, "base64").toString("hex") : value;
    return isSignature ? ` <${SIGNATURE}>` : `<${String(value.length).padStart(2, "0")}>`;
  });
  return { template, digits: digits.length % 2 === 0 ? digits : `${digits}0` };
}

/** Text and the widths of gaps, in turns. */
const partsOf = memoizeUpTo(200, (template: string) =>
  template.split(GAP).map((part, at) => (at % 2 === 0 ? part : Number(part))),
);

export function unpack({ template, digits }: Packed): string {
  let text = "";
  let end = 0;
  for (const part of partsOf(template)) {
    if (typeof part === "string") text += part;
    else if (part > 0) text += digits.slice(end, (end += part));
    else
      text += Buffer.from(digits.slice(end, (end += SIGNATURE_DIGITS)), "hex").toString("base64");
  }
  return text;
}

/**
 * The members of a source event, which is most of the content of any large ledger. Content can be
 * erased, so it shares nothing with other content but this fixed list.
 */
const MEMBERS = `actor_ref candidate_persona_refs candidate_state_refs change confidence cursor
  dedupe_strategy duplicate_of_ref field governance_refs id idempotency key kind new_value object_ref
  observed_at occurred_at old_value partial payload_summary semantic_fingerprint source_event
  source_event_id source_refs source_system source_watermark suggested_records summary sync_context
  sync_id`;

/** Each word is stored as the mark and its number. The mark is in no UTF-8, and is itself a word. */
const MARK = "\xff";
const WORDS = [MARK, ...MEMBERS.split(/\s+/).map((name) => `"${name}":`)];
const CODES = new Map(WORDS.map((word, number) => [word, MARK + String.fromCharCode(number)]));
const WORD = new RegExp(WORDS.join("|"), "g");
const CODE = /\xff./gs;
/** Larger content would gain too little to be worth searching. */
export const SHORTENED_BYTES = 16_384;

export interface PackedContent {
  data: Uint8Array;
  shortened: boolean;
}

export function packContent(bytes: Uint8Array): PackedContent {
  if (bytes.length <= SHORTENED_BYTES) {
    const short = latin1(bytes).replace(WORD, (word) => CODES.get(word) ?? word);
    if (short.length < bytes.length) return { data: Buffer.from(short, "latin1"), shortened: true };
  }
  return { data: bytes, shortened: false };
}

export function unpackContent({ data, shortened }: PackedContent): Uint8Array {
  if (!shortened) return data;
  const whole = latin1(data).replace(CODE, (code) => WORDS[code.charCodeAt(1)] ?? code);
  return Buffer.from(whole, "latin1");
}

function latin1({ buffer, byteOffset, length }: Uint8Array): string {
  return Buffer.from(buffer, byteOffset, length).toString("latin1");
}

/** A damaged list stands as one signature that does not verify, so its event can still be read. */
export function stringsIn(json: string): string[] {
  try {
    return JSON.parse(json).map(String);
  } catch {
    return [String(json)];
  }
}

/** For an upgrade: a damaged hash is kept as one that matches nothing, for `verify` to report. */
export function asHash(text: string): string {
  return ID_PATTERN.test(text) ? text : sha256(String(text));
}
