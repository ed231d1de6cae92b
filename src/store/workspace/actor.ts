import { fail } from "../../base/errors.ts";

/** A program that has named no actor, and that no marker names. */
export const UNKNOWN_AGENT = "agent:unknown";

export interface Acting {
  actor: string;
  /** Set where the actor was inferred, and is not the person at this machine. */
  whyAgent?: string;
}

export function isPerson(actor: string): boolean {
  return actor.startsWith("person:");
}

export function requirePerson({ actor, whyAgent }: Acting, act = "do this"): void {
  if (isPerson(actor)) return;
  const ask =
    "Ask your person to do it, in their own terminal or the workbench (`countersign open`). `countersign wait` waits for a decision.";
  fail(
    "PERSON_REQUIRED",
    `Only a person can ${act}, and ${actor} is not one${whyAgent ? `: ${whyAgent}` : ""}.`,
    actor === UNKNOWN_AGENT
      ? `${ask} A person's own script names them in COUNTERSIGN_ACTOR, as person:<email>.`
      : ask,
  );
}
