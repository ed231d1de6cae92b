import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import { base58 } from "@scure/base";

/** Ed25519 keys, named as `did:key`: the name is the public key, so nothing has to be looked up. */

export const DID_PATTERN = /^did:key:z6Mk[1-9A-HJ-NP-Za-km-z]{44}$/;

const PREFIX = "did:key:z";
const MULTICODEC = Buffer.from([0xed, 0x01]);
const PKCS8_HEADER = Buffer.from("302e020100300506032b657004220420", "hex");

export function didOf(publicKey: Uint8Array): string {
  return PREFIX + base58.encode(Buffer.concat([MULTICODEC, publicKey]));
}

export function bytesOfDid(did: string): Buffer {
  return Buffer.from(base58.decode(did.slice(PREFIX.length))).subarray(MULTICODEC.length);
}

export function keyOfDid(did: string): KeyObject {
  const x = bytesOfDid(did).toString("base64url");
  return createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
}

export function keyFromSeed(seed: Uint8Array): { did: string; privateKey: KeyObject } {
  const key = Buffer.concat([PKCS8_HEADER, seed]);
  const privateKey = createPrivateKey({ format: "der", type: "pkcs8", key });
  const { x = "" } = privateKey.export({ format: "jwk" });
  return { did: didOf(Buffer.from(x, "base64url")), privateKey };
}
