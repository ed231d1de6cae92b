import { hash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { progress } from "../../base/progress.ts";
import { bytesOfDid, DID_PATTERN } from "../../store/ledger/did-key.ts";
import { leafHash, MerkleTree } from "../../store/ledger/merkle.ts";
import { isSignedBy, type SigningKey } from "../../store/ledger/signature.ts";
import type { Entry } from "../../store/log/port.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { keyOf, signingKey } from "../../trust/keys.ts";

const PAGE_ENTRIES = 2_000;

export const checkpoint = defineOperation({
  name: "checkpoint",
  summary: "Sign the Merkle root of the log, to keep elsewhere",
  access: "read",
  // It signs with a key of this machine.
  local: true,
  input: z.object({}),
  output: z.object({
    checkpoint: z.string(),
    size: z.int(),
    root: z.string(),
    verifierKey: z.string(),
  }),
  async run(call) {
    // Refuses a ledger that has lost events.
    await call.workspace.db.refresh();
    return signCheckpoint(call);
  },
});

/** Also fills in the inclusion proof of each event that `proofs` has an empty one for. */
export async function signCheckpoint(call: Call, proofs?: Map<string, Buffer[]>) {
  const { log } = call.workspace.ledger;
  const { size, root } = await treeOf(call, await log.head(), proofs);
  const [first] = await log.read(0, 1);
  const key = signingKey(await keyOf(call.actor));
  const text = `countersign/${first?.id.slice(0, 16) ?? "empty"}\n${size}\n${root}\n`;
  const signed = await signNote(text, key);
  return { checkpoint: signed, size, root, verifierKey: verifierKey(key.did, key.did) };
}

export function parseCheckpoint(saved: string) {
  const note = parseNote(saved);
  const [, origin, size, root] = /^(.+)\n(0|[1-9]\d{0,14})\n(\S+)\n/.exec(note.text) ?? [];
  if (!origin || !size || !root) {
    fail(
      "INVALID_INPUT",
      "That note is not a checkpoint.",
      "Give the text that `countersign checkpoint` printed.",
    );
  }
  return { origin, size: Number(size), root, signers: signersOfNote(note) };
}

/** No problems means that the log still starts with exactly the events that it had then. */
export async function compareWithCheckpoint(call: Call, saved: string) {
  const kept = parseCheckpoint(saved);
  if (kept.signers.length === 0) {
    return [{ code: "CHECKPOINT_INVALID", message: "The checkpoint's signature does not verify." }];
  }
  const { size, root } = await treeOf(call, kept.size);
  if (size < kept.size) {
    const message = `The log has ${size} events; it had ${kept.size} at the checkpoint.`;
    return [{ code: "LOG_TRUNCATED", message }];
  }
  const message = `Of the first ${size} events, one was removed, altered or moved since the checkpoint, or it is another replica's.`;
  return root === kept.root ? [] : [{ code: "LOG_DIVERGED", message }];
}

/** Signatures stay out of a leaf, since an event may gain more. */
export function leafOf({ id, body }: Pick<Entry, "id" | "body">): Buffer {
  return leafHash(`${id}\n${body}`);
}

async function treeOf(call: Call, size: number, proofs?: Map<string, Buffer[]>) {
  const { workspace, report, signal } = call;
  const { log } = workspace.ledger;
  const hashed = progress(report, "Hashing the log");
  const tree = new MerkleTree();
  for (let position = 0; tree.size < size; ) {
    const entries = await log.read(position, Math.min(PAGE_ENTRIES, size - tree.size));
    if (entries.length === 0) break;
    for (const entry of entries) {
      tree.add(leafOf(entry), proofs?.get(entry.id));
      position = entry.position;
    }
    hashed(tree.size, size);
    await nextTurn();
    signal.throwIfAborted();
  }
  return { size: tree.size, root: tree.finish().toString("base64") };
}

/** C2SP's signed note. Our keys are named by their `did:key`, so a note says how to check it. */

const ED25519 = Buffer.of(1);
const KEY_ID_BYTES = 4;

export interface Note {
  text: string;
  signatures: { name: string; bytes: Buffer }[];
}

async function signNote(text: string, key: SigningKey): Promise<string> {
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

function signersOfNote(note: Note): string[] {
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
