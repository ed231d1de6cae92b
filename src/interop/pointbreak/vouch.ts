import { decisionMade, questionAnswered } from "../../review/events.ts";
import type { SignedEvent } from "../../store/ledger/event.ts";
import { checkSignatures, signEvent } from "../../store/ledger/signature.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { keyOf, signingKey } from "../../trust/keys.ts";

function isVerdict({ type }: SignedEvent): boolean {
  return type === decisionMade.type || type === questionAnswered.type;
}

/**
 * Pointbreak's signatures do not cover our events, so these arrive unsigned and no decision counts.
 * A person who imports signs those in their own name, and no others. Returns how many they are.
 */
export async function signOwnVerdicts(
  { actor, workspace }: Call,
  events: SignedEvent[],
): Promise<number> {
  const own = isPerson(actor)
    ? events.filter((event) => event.actor === actor && isVerdict(event))
    : [];
  if (own.length === 0) return 0;
  const key = signingKey(await keyOf(actor));
  workspace.trust.refresh();
  for (const event of own) {
    const held = await workspace.ledger.findById(event.id);
    const isSigned =
      held && checkSignatures(held).some(({ signer, verifies }) => verifies && signer === key.did);
    if (isSigned) continue;
    event.signatures = [await signEvent(event, key)];
  }
  return own.length;
}
