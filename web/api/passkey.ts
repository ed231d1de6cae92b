import {
  bufferToBase64URLString,
  type PublicKeyCredentialRequestOptionsJSON,
  startAuthentication,
  startRegistration,
} from "@simplewebauthn/browser";

const ALGORITHMS = { ES256: -7, EdDSA: -8, RS256: -257 };

/** Nothing, where the person cancels or the browser has no such passkey: it does not say which. */
export function touch(options: object) {
  const optionsJSON = options as PublicKeyCredentialRequestOptionsJSON;
  return startAuthentication({ optionsJSON }).catch(() => undefined);
}

/** A device that holds one of `existing` makes no second. */
export async function createPasskey(name: string, existing: string[]) {
  const challenge = random();
  const credential = await startRegistration({
    optionsJSON: {
      challenge,
      rp: { id: location.hostname, name: "Countersign" },
      // With an id that it has seen, a device would overwrite another project's passkey.
      user: { id: random(), name, displayName: name },
      pubKeyCredParams: Object.values(ALGORITHMS).map((alg) => ({ type: "public-key", alg })),
      excludeCredentials: existing.map((id) => ({ type: "public-key", id })),
      authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
    },
  });
  return { origin: location.origin, challenge, credential };
}

function random(): string {
  return bufferToBase64URLString(crypto.getRandomValues(new Uint8Array(32)).buffer);
}
