import { discardDraft, readDraft } from "../ui/composer.tsx";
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
  /** Turned off in its form, which keeps the text and does not send it. */
  isOff?: boolean;
}

const NONE: never[] = [];
const pendingKey = (proposalId: string) => `pending:${proposalId}`;
const formsKey = (proposalId: string) => `forms:${proposalId}`;
const suggestionKey = (place: Place) => `suggestion:${placeKey(place)}`;
export const trackKey = (proposalId: string) => `track:${proposalId}`;

export const usePending = (id: string) => useStored<Pending[]>(pendingKey(id), NONE)[0];
export const useOpenForms = (id: string) => useStored<Place[]>(formsKey(id), NONE)[0];
export const readPending = (id: string) => readStored<Pending[]>(pendingKey(id)) ?? NONE;
const readOpenForms = (id: string) => readStored<Place[]>(formsKey(id)) ?? NONE;
export const readTrack = (id: string) => readStored<string>(trackKey(id))?.trim() || undefined;

export function useSuggestion(place: Place) {
  return useStored<Suggestion | undefined>(suggestionKey(place), undefined);
}

/** Where a comment is pending or a form is open. */
export function placesOf(
  proposalId: string,
  pending = readPending(proposalId),
  open = readOpenForms(proposalId),
): Place[] {
  const places = [...pending.map(({ place }) => place), ...open];
  return [...new Map(places.map((place) => [placeKey(place), place])).values()];
}

/** With no comment, it takes away the one at that place. */
export function setPending(proposalId: string, place: Place, comment?: Pending): void {
  const others = readPending(proposalId).filter((each) => placeKey(each.place) !== placeKey(place));
  const pending = comment ? [...others, comment] : others;
  writeStored(pendingKey(proposalId), pending.length > 0 ? pending : undefined);
}

export function setFormOpen(proposalId: string, place: Place, isOpen: boolean): void {
  const others = readOpenForms(proposalId).filter((each) => placeKey(each) !== placeKey(place));
  writeStored(formsKey(proposalId), isOpen ? [...others, place] : others);
}

/** Closes a form and forgets its text. A comment that is pending there stays as it was saved. */
export function discardForm(proposalId: string, place: Place): void {
  discardDraft(placeKey(place));
  writeStored(suggestionKey(place), undefined);
  setFormOpen(proposalId, place, false);
}

export function discardComment(proposalId: string, place: Place): void {
  setPending(proposalId, place);
  discardForm(proposalId, place);
}

/** The comment that a form's text and suggestion make, unless they say nothing. */
export function written(place: Place, text: string, track?: string): Pending | undefined {
  const typed = readStored<Suggestion>(suggestionKey(place));
  const suggestion = typed && !typed.isOff && typed.text !== typed.quote ? typed : undefined;
  if (text.trim()) return { place, message: text, track, suggestion };
  return suggestion && { place, message: "Suggested change.", track, suggestion };
}

export function asInput({ place, message, track, suggestion }: Pending) {
  return {
    revision: place.revisionId,
    message,
    track,
    path: place.path ?? undefined,
    side: place.side ?? undefined,
    line: place.lines?.start,
    endLine: place.lines?.end,
    suggestion: suggestion?.text,
  };
}

/** Puts a pending comment back into its form. */
export function reopen({ place, message, suggestion }: Pending): void {
  const draft = placeKey(place);
  if (readDraft(draft) !== undefined) return;
  writeStored(`draft:${draft}`, message);
  writeStored(suggestionKey(place), suggestion);
}
