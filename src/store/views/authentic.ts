import { isIntact, type StoredEvent } from "../ledger/event.ts";
import { checkSignatures } from "../ledger/signature.ts";

/** The part of an event's type that says whether a verdict can rest on it. */
export interface Weight {
  type: string;
  needsAuthority?: unknown;
  gates?: true;
}

/**
 * Whether an event is as it was written. One that is not never counts, whoever is trusted.
 * A signature costs ten times a hash to check, so that is done where a verdict can rest on it.
 */
export function isAuthentic(event: StoredEvent, types: readonly Weight[]): boolean {
  const declared = types.find(({ type }) => type === event.type);
  const checksSignature =
    (declared?.needsAuthority ?? declared?.gates) && event.signatures.length > 0;
  return checksSignature
    ? checkSignatures(event).some(({ verifies }) => verifies)
    : isIntact(event);
}
