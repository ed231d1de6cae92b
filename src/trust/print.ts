import type * as z from "zod";
import { paint, plural } from "../base/terminal.ts";
import type { ResultOf } from "../store/workspace/operation.ts";
import type { provenance } from "./provenance.ts";
import type { showTrust } from "./trust-operations.ts";

const SIGNATURE = {
  valid: paint.good("valid signature"),
  untrusted: paint.warning("untrusted key"),
  invalid: paint.bad("invalid signature"),
  unsigned: paint.warning("unsigned"),
};

const PASSKEY = {
  valid: paint.good("passkey"),
  untrusted: paint.warning("passkey not enrolled"),
  missing: "no passkey",
};

export function provenanceWords({
  signature,
  passkey,
  signedTime,
  attribution: { name, actsFor, ambiguous, warning },
}: z.output<typeof provenance>): string {
  const delegation =
    actsFor.length > 0 && `for ${actsFor.join(" or ")}${ambiguous ? " (ambiguous)" : ""}`;
  const dated = signedTime && `signed as of ${signedTime}`;
  const ignored = warning && paint.warning(warning.replace(/\s+/g, " "));
  return [name, delegation, SIGNATURE[signature], passkey && PASSKEY[passkey], dated, ignored]
    .filter(Boolean)
    .join(", ");
}

export function renderUnknownSigners(
  signers: ResultOf<typeof showTrust>["unknownSigners"],
): string[] {
  return signers.map(({ actor, did, events, needsPasskey }) => {
    const waiting = `${plural(events, "unverified event")} from ${actor}`;
    if (needsPasskey) return `${waiting}, which no enrolled passkey signed.`;
    if (!did) return `${waiting}, with no signature that verifies.`;
    // The actor is a stranger's text, in a command that may be pasted.
    const quoted = `'${actor.replaceAll("'", String.raw`'\''`)}'`;
    return `${waiting}. If \`countersign key list\` shows them this key:\n  countersign key enroll --local ${quoted} ${did}`;
  });
}
