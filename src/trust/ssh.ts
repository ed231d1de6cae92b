import { connect } from "node:net";
import { fail, messageOf } from "../base/errors.ts";
import { bytesOfDid, didOf } from "../store/ledger/did-key.ts";

/**
 * OpenSSH's public keys, and the two requests that we make of its agent. The agent returns a plain
 * Ed25519 signature, so such keys need no scheme of their own, and no process for each event.
 */

const KEY_TYPE = "ssh-ed25519";
const KEY_BYTES = 32;
const SIGNATURE_BYTES = 64;
const MESSAGE = { listKeys: 11, keys: 12, sign: 13, signature: 14 };
// An agent may be waiting for its person to confirm.
const AGENT_TIMEOUT_MS = 60_000;
// It listens here, and sets no variable.
const WINDOWS_AGENT = String.raw`\\.\pipe\openssh-ssh-agent`;

export function sshKeyOf(did: string): string {
  return `${KEY_TYPE} ${blobOf(did).toString("base64")}`;
}

/** Nothing, unless the text holds an Ed25519 key as OpenSSH writes it. */
export function didOfSshKey(text: string): string | undefined {
  const [, base64] = /(?:^|\s)ssh-ed25519\s+(\S+)/.exec(text) ?? [];
  return base64 && didOfBlob(Buffer.from(base64, "base64"));
}

export async function agentKeys(): Promise<string[]> {
  const reply = await askAgent(Buffer.of(MESSAGE.listKeys), MESSAGE.keys);
  const dids: string[] = [];
  // After a count come a key and a comment for each, and only a key can have a key's form.
  for (let at = 4; at < reply.length; at += 4 + reply.readUInt32BE(at)) {
    const did = didOfBlob(reply.subarray(at + 4, at + 4 + reply.readUInt32BE(at)));
    if (did) dids.push(did);
  }
  return dids;
}

export async function signWithAgent(did: string, message: Uint8Array): Promise<Buffer> {
  const noFlags = Buffer.alloc(4);
  const request = Buffer.concat([
    Buffer.of(MESSAGE.sign),
    framed(blobOf(did)),
    framed(message),
    noFlags,
  ]);
  return (await askAgent(request, MESSAGE.signature)).subarray(-SIGNATURE_BYTES);
}

async function askAgent(request: Buffer, expected: number): Promise<Buffer> {
  const reply = await exchange(framed(request)).catch((error: unknown) => refuse(messageOf(error)));
  return reply[4] === expected
    ? reply.subarray(5)
    : refuse("it does not hold the key, or declined");
}

async function exchange(request: Buffer): Promise<Buffer> {
  const path = process.env.SSH_AUTH_SOCK ?? (process.platform === "win32" && WINDOWS_AGENT);
  if (!path) throw new Error("SSH_AUTH_SOCK is not set");
  const socket = connect({ path, signal: AbortSignal.timeout(AGENT_TIMEOUT_MS) });
  socket.write(request);
  let reply = Buffer.alloc(0);
  for await (const chunk of socket) {
    reply = Buffer.concat([reply, chunk]);
    if (reply.length >= 4 && reply.length >= 4 + reply.readUInt32BE()) return reply;
  }
  throw new Error("it closed the connection");
}

function refuse(cause: string): never {
  return fail(
    "SSH_AGENT_UNAVAILABLE",
    `ssh-agent could not be used: ${cause}.`,
    "Nothing was stored. Start the agent and `ssh-add` the key, or go back to a file with `countersign key init --new`.",
  );
}

function blobOf(did: string): Buffer {
  return Buffer.concat([framed(Buffer.from(KEY_TYPE)), framed(bytesOfDid(did))]);
}

function didOfBlob(blob: Buffer): string | undefined {
  const did = didOf(blob.subarray(-KEY_BYTES));
  return blob.length > KEY_BYTES && blobOf(did).equals(blob) ? did : undefined;
}

function framed(bytes: Uint8Array): Buffer {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(bytes.length);
  return Buffer.concat([length, bytes]);
}
