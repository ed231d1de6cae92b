import type { Output } from "../api/client.ts";
import { Badge, type Tone } from "../ui/labels.tsx";

export type Provenance = Output<"event">["provenance"];

export const signatures: Record<Provenance["signature"], [name: string, Tone, meaning: string]> = {
  valid: ["Valid", "good", "Signed by one of your keys, or one enrolled for this actor"],
  untrusted: ["Untrusted key", "warn", "Signed by a key that is not enrolled for this actor"],
  invalid: ["Invalid signature", "bad", "No signature verifies, so it may have been altered"],
  unsigned: ["Unsigned", "warn", "Nothing shows which key wrote it"],
};

/** Shows nothing for a valid signature on an actor's own behalf. */
export function ProvenanceMarks({ of: { signature, passkey, attribution } }: { of: Provenance }) {
  const [name, tone, meaning] = signatures[signature];
  return (
    <>
      <ActsFor {...attribution} />
      <PasskeyMark passkey={passkey} />
      {signature !== "valid" && (
        <Badge tone={tone} title={meaning}>
          {name}
        </Badge>
      )}
    </>
  );
}

export function PasskeyMark({ passkey }: Pick<Provenance, "passkey">) {
  if (!passkey || passkey === "missing") return null;
  return passkey === "valid" ? (
    <Badge tone="good" title="Signed with a touch of an enrolled passkey">
      Passkey
    </Badge>
  ) : (
    <Badge
      tone="warn"
      title="Signed by a passkey that the pinned ref does not enrol for this project"
    >
      Passkey not enrolled
    </Badge>
  );
}

export function ActsFor({ actsFor, ambiguous, warning }: Provenance["attribution"]) {
  const people = actsFor.map((person) => person.replace(/^person:/, "")).join(" or ");
  return (
    <>
      {people && (
        <span className="muted truncate">
          for {people}
          {ambiguous && " (ambiguous)"}
        </span>
      )}
      {warning && (
        <Badge tone="warn" title={warning}>
          Actors file ignored
        </Badge>
      )}
    </>
  );
}

/** What it takes for something from elsewhere to count. */
export function HowToEnrol({ actor, of: { signers, passkey } }: { actor: string; of: Provenance }) {
  const [key] = signers;
  if (!/^(person|policy):/.test(actor)) return <p>It does not count: only a person decides.</p>;
  if (passkey === "missing") return <p>It does not count: this project requires a passkey.</p>;
  if (passkey) return <p>It does not count until its passkey is enrolled on the pinned ref.</p>;
  if (!key) return <p>It does not count until a trusted key of theirs has signed it.</p>;
  return (
    <>
      <p>It does not count. Ask its author whether this key is theirs, and if so enrol it:</p>
      <pre>{`countersign key enroll --local ${forShell(actor)} ${forShell(key)}`}</pre>
    </>
  );
}

/** The name came from elsewhere, and is about to be pasted into a terminal. */
export function forShell(word: string): string {
  return /^[\w@:./+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
