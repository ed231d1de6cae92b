import type { Input } from "../api/client.ts";
import { readStored, useStored, writeStored } from "../ui/stored.ts";
import { type Place, placeKey } from "./model.ts";

/** A comment that waits in this browser for the rest of its review. A place has at most one. */
export interface Pending {
  place: Place;
  message: string;
  track?: string;
  suggestion?: Suggestion;
}

export interface Suggestion {
  /** The lines that it replaces. */
  quote: string;
  text: string;
}

const NONE: Pending[] = [];
const keyOf = (proposalId: string) => `pending:${proposalId}`;

export function usePending(proposalId: string): Pending[] {
  return useStored(keyOf(proposalId), NONE)[0];
}

function rewrite(proposalId: string, change: (pending: Pending[]) => Pending[]): void {
  const changed = change(readStored(keyOf(proposalId)) ?? NONE);
  writeStored(keyOf(proposalId), changed.length > 0 ? changed : undefined);
}

/** With no comment, it takes away the one at that place. */
export function setPending(proposalId: string, place: Place, comment?: Pending): void {
  rewrite(proposalId, (pending) => [
    ...pending.filter((each) => placeKey(each.place) !== placeKey(place)),
    ...(comment ? [comment] : []),
  ]);
}

/** Only what was sent goes: more may have been written while the request was under way. */
export function forgetSent(proposalId: string, review: Input<"submit">): void {
  const sent = new Set(review.comments?.map((comment) => JSON.stringify(comment)));
  rewrite(proposalId, (pending) =>
    pending.filter(
      (each) =>
        each.place.revisionId !== review.revision || !sent.has(JSON.stringify(asInput(each))),
    ),
  );
}

export function asInput({ place, message, track, suggestion }: Pending) {
  return {
    message,
    track,
    path: place.path ?? undefined,
    side: place.side ?? undefined,
    line: place.lines?.start,
    endLine: place.lines?.end,
    suggestion: suggestion?.text,
  };
}

/** Puts a pending comment back into its form. It stays pending as it was until that is saved. */
export function reopen({ place, message, suggestion }: Pending): void {
  const draft = placeKey(place);
  if (readStored(`draft:${draft}`) !== undefined) return;
  writeStored(`draft:${draft}`, message);
  writeStored(`suggestion:${draft}`, suggestion);
}
