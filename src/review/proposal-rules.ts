import type { Revision } from "./events.ts";
import { isAcceptance, isFinished, type Review, tipsOf } from "./settle.ts";

/** The rules of proposing, as a pure function. `propose.ts` reads before it and writes after. */

interface Words {
  title?: string;
  description?: string;
}

export interface ProposalState {
  review: Review;
  /** The author named it, or it is unfinished in their lane. Else it only has the same content. */
  isContinued: boolean;
  /** Those of its latest revision. */
  words: { [Field in keyof Words]: string | null };
  /** Its acceptance is used up, so the same change needs a new review. */
  isSpent?: boolean;
}

export interface ProposalCommand extends Words {
  objectId: string;
  /** The change has another base than the revision that it continues, or other commits. */
  rebased?: boolean;
}

type Proposed =
  | { type: "started" }
  | { type: "revised"; review: Review; supersedes: string[] }
  | { type: "repeated"; revision: Revision };

/** What proposing records, given the earlier proposal that it could belong to. */
export function proposalEvent(
  state: ProposalState | undefined,
  command: ProposalCommand,
): Proposed {
  if (!state) return { type: "started" };
  const { review, isContinued } = state;
  const isSame = standsFor(state, command);
  if (isSame && !isReframed(state, command)) return { type: "repeated", revision: review.latest };
  if (!isSame && !isContinued) return { type: "started" };
  // Every tip is named, also one that a decision set aside, or it would compete again.
  return { type: "revised", review, supersedes: tipsOf(review).map(({ id }) => id) };
}

function standsFor({ review, isSpent }: ProposalState, { objectId }: ProposalCommand): boolean {
  const { heads, latest, status } = review;
  if (heads.length > 1 || latest.payload.objectId !== objectId) return false;
  return isAcceptance(status) ? !isSpent : status !== "withdrawn";
}

/** The same content is worth a revision if its words or its base are new, until it is finished. */
function isReframed({ review, words }: ProposalState, command: ProposalCommand): boolean {
  const isNew = (field: keyof Words) =>
    command[field] !== undefined && command[field] !== words[field];
  return !isFinished(review.status) && (command.rebased || isNew("title") || isNew("description"));
}
