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
export function ProvenanceMarks({ of: { signature, attribution } }: { of: Provenance }) {
  const [name, tone, meaning] = signatures[signature];
  return (
    <>
      <ActsFor {...attribution} />
      {signature !== "valid" && (
        <Badge tone={tone} title={meaning}>
          {name}
        </Badge>
      )}
    </>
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
export function HowToEnrol({ actor, of: { signers } }: { actor: string; of: Provenance }) {
  const [key] = signers;
  if (!/^(person|policy):/.test(actor)) return <p>It does not count: only a person decides.</p>;
  if (!key) return <p>It does not count until a trusted key of theirs has signed it.</p>;
  return (
    <>
      <p>It does not count. Ask its author whether this key is theirs, and if so enrol it:</p>
      <pre>{`countersign key enroll --local ${forShell(actor)} ${forShell(key)}`}</pre>
    </>
  );
}

/** The name came from elsewhere, and is about to be pasted into a terminal. */
function forShell(word: string): string {
  return /^[\w@:./+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
