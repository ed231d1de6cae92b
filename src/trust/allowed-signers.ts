import { bytesOfDid, DID_PATTERN, didOf } from "../store/ledger/did-key.ts";
import { isPasskey, passkeyNamed } from "../store/ledger/passkey.ts";
import { didOfSshKey, sshKeyOf } from "./ssh.ts";

export const ALLOWED_SIGNERS = ".countersign/allowed_signers";

export interface Enrolment {
  actor: string;
  did: string;
}

/**
 * OpenSSH's allowed-signers format: names, then a key. A name with no kind is a person's. A line
 * that cannot be read in full grants nothing; that includes any with options, which narrow a grant.
 */
export function parseAllowedSigners(text: string, name: string) {
  const enrolments: Enrolment[] = [];
  const warnings: string[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, quoted, bare, key = ""] = /^\s*(?:"([^"]+)"|(\S+))\s+(.+)/.exec(line) ?? [];
    const did = parseKey(key);
    const names = quoted ?? bare;
    if (names && did)
      enrolments.push(...names.split(",").map((each) => ({ actor: actorNamed(each), did })));
    else
      warnings.push(
        `${name}:${index + 1} grants nothing: it must be a name, then an ssh-ed25519 key, a did:key or a passkey.`,
      );
  }
  return { enrolments, warnings };
}

/** A `did:key`, a passkey or an OpenSSH public key, with or without a comment after it. */
export function parseKey(text: string): string | undefined {
  const [first = ""] = text.trim().split(/\s+/);
  if (passkeyNamed(first)) return first;
  // A mistyped name can fit the pattern and yet be that of no Ed25519 key.
  if (DID_PATTERN.test(first)) return didOf(bytesOfDid(first)) === first ? first : undefined;
  return first === "ssh-ed25519" ? didOfSshKey(text) : undefined;
}

export function actorNamed(name: string): string {
  const kind = /^(person|agent|source|policy):/i;
  return kind.test(name) ? name.replace(kind, (each) => each.toLowerCase()) : `person:${name}`;
}

export function lineFor({ actor, did }: Enrolment): string {
  return `${/\s/.test(actor) ? `"${actor}"` : actor} ${isPasskey(did) ? did : sshKeyOf(did)}`;
}
