import { askGit } from "../base/git.ts";
import { hashJson } from "../base/hash.ts";
import type { StoredEvent } from "../store/ledger/event.ts";
import { isPasskey } from "../store/ledger/passkey.ts";
import { checkSignatures, type Signature } from "../store/ledger/signature.ts";
import { isPerson } from "../store/workspace/actor.ts";
import { homePath } from "../store/workspace/home.ts";
import type { Place } from "../store/workspace/place.ts";
import type { PasskeyRules, Trust, TrustSettings } from "../store/workspace/trust.ts";
import { attributionOf, loadActors } from "./actors.ts";
import { ALLOWED_SIGNERS, type Enrolment, parseAllowedSigners } from "./allowed-signers.ts";
import { committedFile, localFile } from "./files.ts";
import { ownKeys } from "./keys.ts";
import { committedRules } from "./passkeys/rules.ts";

export function localSignersFile(): string {
  return homePath("allowed_signers");
}

/** Reads the user's own keys, their own list of signers, and the committed files at `ref`. */
export async function loadTrust(
  { root }: Place,
  { ref, requireEnrolled = false, requirePasskey, laterRefs }: TrustSettings,
): Promise<Trust> {
  const [keys, listed, rules, { actors, warnings: actorWarnings }] = await Promise.all([
    ownKeys(),
    loadEnrolments(root, ref),
    committedRules(root, ref, laterRefs),
    // The map only describes, so without a pin it may come from what is checked out.
    loadActors(root, ref ?? "HEAD"),
  ]);
  const passkeys = requirePasskey ? { ...rules, required: true } : rules;
  const earlier = new Set(passkeys.earlier);
  // A passkey counts only through `passkeyOn`, which checks its project too.
  const enrolments = listed.enrolments.filter(({ did }) => !isPasskey(did));
  const own = keys.flatMap(({ actor, did, earlier }) =>
    [did, ...earlier].map((each) => ({ actor, did: each })),
  );
  const trusted = new Set([...own, ...enrolments].map(pairOf));
  const authorised = (requireEnrolled ? enrolments : [...own, ...enrolments]).filter(
    ({ actor }) => isPerson(actor) || (!requireEnrolled && actor.startsWith("policy:")),
  );
  const authorities = new Set(authorised.map(pairOf));

  return {
    fingerprint: hashJson([requireEnrolled, [...authorities].sort(), passkeys]),
    warnings: [...listed.warnings, ...passkeys.warnings, ...actorWarnings],
    passkeys,
    async counts(event, withoutPasskey) {
      if (earlier.has(event.id) || (await passkeyOn(event, passkeys)) === "valid") return true;
      if (passkeys.required && !withoutPasskey) return false;
      return (
        (!event.arrival && !requireEnrolled) ||
        madeByActor(event, await verified(event), authorities).length > 0
      );
    },
    async provenanceOf(event) {
      const signatures = await verified(event);
      const isDue = passkeys.required && !earlier.has(event.id) && isPerson(event.actor);
      const passkey = (await passkeyOn(event, passkeys)) ?? (isDue ? "missing" : undefined);
      const byActor = madeByActor(event, signatures, trusted);
      const unproven = event.signatures.length > 0 ? "invalid" : "unsigned";
      const proven = byActor.length > 0 || passkey === "valid" ? "valid" : "untrusted";
      // Anyone may have dated the copy that came first, so a time that its actor signed goes before.
      const time = earliest(byActor) ?? event.occurredAt;
      return {
        signature: signatures.length > 0 ? proven : unproven,
        signers: [...new Set(signatures.map(({ signer }) => signer))],
        ...(passkey && { passkey }),
        ...(time !== event.occurredAt && { signedTime: time }),
        attribution: {
          ...attributionOf(actors.get(event.actor) ?? {}, time),
          ...(actorWarnings.length > 0 && { warning: actorWarnings.join("\n") }),
        },
      };
    },
  };
}

export async function loadEnrolments(root: string, ref: string | undefined) {
  const [committed, local] = await Promise.all([
    ref === undefined ? undefined : committedFile(root, ref, ALLOWED_SIGNERS),
    localFile(localSignersFile()),
  ]);
  const lists = [committed, local].flatMap((source) =>
    source ? parseAllowedSigners(source.text, source.name) : [],
  );
  const warnings = lists.flatMap((list) => list.warnings);
  if (
    ref !== undefined &&
    !committed &&
    !(await askGit(["rev-parse", "--verify", "--end-of-options", ref], { cwd: root }))
  ) {
    warnings.push(`The pinned ref ${ref} does not exist, so it enrols no key.`);
  }
  return { enrolments: lists.flatMap((list) => list.enrolments), warnings };
}

/** Valid where a passkey that is enrolled for the event's actor signed it for this project. */
export async function passkeyOn(event: StoredEvent, { project, enrolled }: PasskeyRules) {
  if (!event.signatures.some(isPasskey)) return undefined;
  const touches = (await verified(event)).filter(({ signer }) => isPasskey(signer));
  if (touches.length === 0) return undefined;
  const here = touches.filter((touch) => touch.project === project);
  return madeByActor(event, here, new Set(enrolled.map(pairOf))).length > 0 ? "valid" : "untrusted";
}

async function verified(event: StoredEvent): Promise<Signature[]> {
  return (await checkSignatures(event)).filter(({ verifies }) => verifies);
}

/** A key counts only for the actor that it is listed under. */
function madeByActor({ actor }: StoredEvent, signatures: Signature[], pairs: Set<string>) {
  return signatures.filter(({ signer }) => pairs.has(pairOf({ actor, did: signer })));
}

function earliest(signatures: Signature[]): string | undefined {
  const times = signatures.flatMap(({ occurredAt }) => occurredAt ?? []);
  return times.sort((one, other) => Date.parse(one) - Date.parse(other))[0];
}

function pairOf({ actor, did }: Enrolment): string {
  return `${did} ${actor}`;
}
