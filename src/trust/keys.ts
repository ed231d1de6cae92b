import { randomBytes, sign } from "node:crypto";
import { promisify } from "node:util";
import * as z from "zod";
import { sha256 } from "../base/hash.ts";
import { DID_PATTERN, keyFromSeed } from "../store/ledger/did-key.ts";
import type { Signer } from "../store/ledger/ledger.ts";
import { type SigningKey, signEvent } from "../store/ledger/signature.ts";
import { homePath, readAllSettings, readSettings, writeSettings } from "../store/workspace/home.ts";
import { signWithAgent } from "./ssh.ts";

const SEED_BYTES = 32;
const did = z.string().regex(DID_PATTERN);

/** One actor's key, in the user's own folder. */
const ownKey = z.object({
  actor: z.string(),
  did,
  /** Absent where the private key stays in ssh-agent. */
  seed: z.base64().optional(),
  /** Keys that it replaced. What they signed is still the user's own. */
  earlier: z.array(did),
});
export type OwnKey = z.output<typeof ownKey>;

type KeyPair = Pick<OwnKey, "did" | "seed">;

const signInPool = promisify(sign);

export async function ownKeys(): Promise<OwnKey[]> {
  const keys = await readAllSettings(homePath("keys"), ownKey);
  return keys.sort((a, b) => a.actor.localeCompare(b.actor));
}

/** The actor's key, made on first use. Of processes that race to make it, all get the same one. */
export async function keyOf(actor: string): Promise<OwnKey> {
  const key = await readSettings(fileOf(actor), ownKey);
  if (key) return key;
  await writeSettings(fileOf(actor), { actor, ...freshKey(), earlier: [] }, { keepExisting: true });
  return keyOf(actor);
}

/** Without `agentKey`, the new key is a fresh one in a file. The old private key is destroyed. */
export async function replaceKey(actor: string, agentKey?: string): Promise<OwnKey> {
  const old = await readSettings(fileOf(actor), ownKey);
  const next = agentKey ? { did: agentKey } : freshKey();
  const earlier = (old ? [...old.earlier, old.did] : []).filter((each) => each !== next.did);
  const key = { actor, ...next, earlier };
  await writeSettings(fileOf(actor), key);
  return key;
}

export function signingKey({ did, seed }: KeyPair): SigningKey {
  if (!seed) return { did, sign: (message) => signWithAgent(did, message) };
  const { privateKey } = keyFromSeed(Buffer.from(seed, "base64"));
  return {
    did,
    // The hand-over to a thread costs a lone writer more than it saves.
    sign: async (message, isBusy) => (isBusy ? signInPool : sign)(null, message, privateKey),
  };
}

export function signerWith(own: KeyPair): Signer {
  const key = signingKey(own);
  return async (event, isBusy) => [await signEvent(event, key, isBusy)];
}

/** Its signature shows that an event is unaltered, but not whose it is. */
export function throwawaySigner(): Signer {
  return signerWith(freshKey());
}

function freshKey() {
  const seed = randomBytes(SEED_BYTES);
  return { did: keyFromSeed(seed).did, seed: seed.toString("base64") };
}

function fileOf(actor: string): string {
  return homePath("keys", `${sha256(actor).slice(0, 32)}.json`);
}
