import type { Input } from "../api/client.ts";
import { discardDraft, draftsUnder, readDraft } from "../ui/composer.tsx";
import { readStored, useStoredView } from "../ui/stored.ts";
import { describeLines, placeIn, placeKey } from "./model.ts";
import {
  asInput,
  discardComment,
  type Pending,
  placesOf,
  readPending,
  readTrack,
  written,
} from "./pending.ts";

export type ReviewComment = NonNullable<Input<"decide">["comments"]>[number];

/** A comment as it is typed now, whether or not it was added to the review. */
export interface Unsent {
  /** The name of its draft. */
  draft: string;
  where: string;
  input: ReviewComment;
  place?: Pending["place"];
}

/** Drafts that are not comments, by the start of their names. A decision does not send them. */
const OTHER_DRAFTS = {
  answer: "an answer",
  question: "a question",
  correction: "a correction",
  withdrawal: "a reason to withdraw",
};

/** All that the reader has typed on a proposal. It needs no read, so the inbox can ask as well. */
export function unsentOn(proposalId: string): Unsent[] {
  const pending = readPending(proposalId);
  const track = readTrack(proposalId);
  const placed = placesOf(proposalId).flatMap((place): Unsent[] => {
    const draft = placeKey(place);
    const typed = readDraft(draft);
    const kept = pending.find((each) => placeKey(each.place) === draft);
    const comment = typed === undefined && kept ? kept : written(place, typed ?? "", track);
    const where = place.path ? placeIn(place.path, place.lines) : describeLines(place);
    return comment ? [{ draft, where, place, input: asInput(comment) }] : [];
  });

  const replies = `reply:${proposalId}:`;
  const loose = [`comment:${proposalId}`, ...draftsUnder(replies)].flatMap((draft): Unsent[] => {
    const message = readDraft(draft);
    if (!message?.trim()) return [];
    return draft.startsWith(replies)
      ? [{ draft, where: "Reply", input: { message, replyTo: draft.slice(replies.length) } }]
      : [{ draft, where: "This revision", input: { message, track } }];
  });
  return [...placed, ...loose];
}

export function useUnsent(proposalId: string): Unsent[] {
  return useStoredView(() => unsentOn(proposalId));
}

/** In words, what stays in this browser when the proposal is decided. */
export function leftBehindOn(proposalId: string): string[] {
  return Object.entries(OTHER_DRAFTS).flatMap(([name, words]) =>
    draftsUnder(`${name}:${proposalId}`).some((draft) => readDraft(draft)?.trim()) ? words : [],
  );
}

/** The same for a decision from the inbox, which also leaves what the review page's form holds. */
export function leftBehindInBulk(proposalId: string, revisionId: string): string[] {
  return [
    ...leftBehindOn(proposalId),
    ...(readDraft(`decision:${proposalId}`)?.trim() ? ["a reason"] : []),
    ...(readStored(`amendment:${revisionId}`) ? ["your edits to it"] : []),
  ];
}

export function discardUnsent(proposalId: string, { draft, place }: Unsent): void {
  if (place) discardComment(proposalId, place);
  else discardDraft(draft);
}

/** Only what was sent goes: more may have been written while the request was under way. */
export function forgetSent(proposalId: string, sent: ReviewComment[] = []): void {
  const wordsOf = (comment: ReviewComment) => JSON.stringify({ ...comment, track: undefined });
  const gone = new Set(sent.map(wordsOf));
  for (const each of unsentOn(proposalId)) {
    if (gone.has(wordsOf(each.input))) discardUnsent(proposalId, each);
  }
}
