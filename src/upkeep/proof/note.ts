import { hash } from "node:crypto";
import { fail } from "../../base/errors.ts";
import { bytesOfDid, DID_PATTERN } from "../../store/ledger/did-key.ts";
import { isSignedBy, type SigningKey } from "../../store/ledger/signature.ts";

/** C2SP's signed note. Our keys are named by their `did:key`, so a note says how to check it. */

const ED25519 = Buffer.of(1);
const KEY_ID_BYTES = 4;

export interface Note {
  text: string;
  signatures: { name: string; bytes: Buffer }[];
}

export async function signNote(text: string, key: SigningKey): Promise<string> {
  const signature = Buffer.concat([keyId(key.did, key.did), await key.sign(Buffer.from(text))]);
  return `${text}\n— ${key.did} ${signature.toString("base64")}\n`;
}

/** A note that was mailed or pasted may have gained CRLF, spaces after its lines, or blank lines at its ends. */
export function parseNote(saved: string): Note {
  const note = saved
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .join("\n");
  const split = note.lastIndexOf("\n\n");
  const signatures = note
    .slice(split + 2)
    .split("\n")
    .map((line) => {
      const [, name, base64] = /^— (\S+) (\S+)$/.exec(line) ?? [];
      if (split > 0 && name && base64) return { name, bytes: Buffer.from(base64, "base64") };
      return fail(
        "INVALID_INPUT",
        "That is not a signed note.",
        "Give the whole text that `countersign checkpoint` printed.",
      );
    });
  return { text: note.slice(0, split + 1), signatures };
}

export function isNoteSignedBy({ text, signatures }: Note, name: string, did: string): boolean {
  return signatures.some(
    (each) =>
      each.name === name &&
      each.bytes.subarray(0, KEY_ID_BYTES).equals(keyId(name, did)) &&
      isSignedBy(did, Buffer.from(text), each.bytes.subarray(KEY_ID_BYTES)),
  );
}

export function signersOfNote(note: Note): string[] {
  return note.signatures
    .map(({ name }) => name)
    .filter((name) => DID_PATTERN.test(name) && isNoteSignedBy(note, name, name));
}

/** What other signed-note tools take to verify with. */
export function verifierKey(name: string, did: string): string {
  return `${name}+${keyId(name, did).toString("hex")}+${Buffer.concat([ED25519, bytesOfDid(did)]).toString("base64")}`;
}

function keyId(name: string, did: string): Buffer {
  const identity = Buffer.concat([Buffer.from(`${name}\n`), ED25519, bytesOfDid(did)]);
  return hash("sha256", identity, "buffer").subarray(0, KEY_ID_BYTES);
}
