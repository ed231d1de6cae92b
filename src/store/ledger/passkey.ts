import * as z from "zod";
import { jsonIn } from "../../base/json.ts";
import type { Event } from "./event.ts";
import { leafHash, MerkleTree, rootFrom } from "./merkle.ts";

/** A WebAuthn assertion over a batch of events, as a signature beside each of them. */

/** The site of every personal workbench, whatever its port. A shared server's is its origin. */
export const LOCALHOST = "localhost";

const NAME = /^passkey:([\w-]+)\.([\w-]+)@(localhost|https:\/\/[a-z\d.-]+(?::\d+)?)$/;

export interface Passkey {
  id: string;
  /** In COSE form. Both are base64url. */
  publicKey: string;
  site: string;
}

export const assertion = z.object({
  authenticatorData: z.base64url(),
  clientDataJSON: z.base64url(),
  signature: z.base64url(),
});
export type Assertion = z.output<typeof assertion>;

const inBatch = z.object({
  project: z.string(),
  index: z.int().nonnegative(),
  size: z.int().positive(),
  proof: z.array(z.base64url()),
  ...assertion.shape,
});

export const isPasskey = (nameOrSignature: string) => nameOrSignature.startsWith("passkey:");

/** Like a `did:key`, the name holds all that it takes to verify. */
export function nameOfPasskey({ id, publicKey, site }: Passkey): string {
  return `passkey:${id}.${publicKey}@${site}`;
}

export function passkeyNamed(name: string): Passkey | undefined {
  const [, id, publicKey, site] = NAME.exec(name) ?? [];
  return id && publicKey && site ? { id, publicKey, site } : undefined;
}

export function siteOf(origin: string): string {
  return URL.parse(origin)?.hostname === LOCALHOST ? LOCALHOST : origin;
}

/** WebAuthn's relying party id. */
export function domainOf(site: string): string {
  return URL.parse(site)?.hostname ?? site;
}

/** Each signature holds an inclusion proof, so it verifies alone and stays small in any batch. */
export function batchOf(project: string, events: readonly Event[]) {
  const tree = new MerkleTree();
  const leaves = events.map((event) => ({ event, proof: [] as Buffer[] }));
  for (const { event, proof } of leaves) tree.add(leafOf(event), proof);
  return {
    challenge: challengeFor(project, tree.finish()),
    /** By event id. */
    signatures: (signer: string, made: Assertion) =>
      leaves.map(({ event, proof }, index): [string, string] => {
        const nodes = proof.map((node) => node.toString("base64url"));
        const fields = { project, index, size: events.length, proof: nodes, ...made };
        return [event.id, encode(signer, fields)];
      }),
  };
}

export async function checkPasskeySignature(stored: string, event: Event) {
  const [signer = ""] = stored.split(" ", 1);
  const fields = inBatch.safeParse(jsonIn(stored.slice(signer.length))).data;
  if (!fields || stored !== encode(signer, fields)) return { signer, verifies: false };
  const { project, index, size, proof, ...made } = fields;
  const nodes = proof.map((node) => Buffer.from(node, "base64url"));
  const root = rootFrom(leafOf(event), index, size, nodes);
  const verifies = !!root && (await isAssertedBy(signer, challengeFor(project, root), made));
  return { signer, project, verifies };
}

/** Whether the passkey signed `challenge` on a page of its own site, having verified its user. */
export async function isAssertedBy(name: string, challenge: string, response: Assertion) {
  const passkey = passkeyNamed(name);
  if (!passkey) return false;
  const { id, publicKey, site } = passkey;
  const { verifyAuthenticationResponse } = await import("@simplewebauthn/server");
  try {
    const { origin } = JSON.parse(Buffer.from(response.clientDataJSON, "base64url").toString());
    const { verified } = await verifyAuthenticationResponse({
      response: { id, rawId: id, type: "public-key", response, clientExtensionResults: {} },
      // Signatures are checked again and in any order, so a counter says nothing.
      credential: { id, publicKey: Buffer.from(publicKey, "base64url"), counter: 0 },
      expectedChallenge: challenge,
      expectedOrigin: siteOf(origin) === site ? origin : site,
      expectedRPID: domainOf(site),
      requireUserVerification: true,
    });
    return verified;
  } catch {
    // The library throws for every fault but a wrong signature.
    return false;
  }
}

function leafOf({ format, id }: Event): Buffer {
  return leafHash(`${format} ${id}`);
}

function challengeFor(project: string, root: Buffer): string {
  return Buffer.from(`countersign events ${project} ${root.toString("hex")}`).toString("base64url");
}

function encode(signer: string, fields: z.output<typeof inBatch>): string {
  return `${signer} ${JSON.stringify(inBatch.parse(fields))}`;
}
