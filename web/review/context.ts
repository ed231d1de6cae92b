import { createContext, use, useMemo } from "react";
import { focusDraft } from "../ui/composer.tsx";
import {
  type Place,
  type Proposal,
  placeKey,
  type Revision,
  type Round,
  type Thread,
  threadsOf,
} from "./model.ts";
import {
  type Pending,
  placesOf,
  reopen,
  setFormOpen,
  useOpenForms,
  usePending,
} from "./pending.ts";

export interface Review {
  proposal: Proposal;
  /** The one on screen, which is what a decision binds. */
  revision: Revision;
  round: Round;
  /** Brings the discussion into sight. */
  discuss: () => void;
  /** Of every revision. */
  threads: Thread[];
  pending: Pending[];
  /** Where a comment form is open or a comment is pending, on any revision. */
  forms: Place[];
  openForm: (place: Place) => void;
  closeForm: (place: Place) => void;
}

export const ReviewContext = createContext<Review | undefined>(undefined);

export function useReview(): Review {
  const review = use(ReviewContext);
  if (!review) throw new Error("useReview is for components inside the review page.");
  return review;
}

export function useRemarks(
  proposal: Proposal,
): Pick<Review, "threads" | "pending" | "forms" | "openForm" | "closeForm"> {
  const open = useOpenForms(proposal.id);
  const pending = usePending(proposal.id);

  return useMemo(
    () => ({
      threads: threadsOf(proposal),
      pending,
      forms: placesOf(proposal.id, pending, open),
      openForm(place) {
        setFormOpen(proposal.id, place, true);
        const kept = pending.find((each) => placeKey(each.place) === placeKey(place));
        if (kept) reopen(kept);
        focusDraft(placeKey(place));
      },
      closeForm: (place) => setFormOpen(proposal.id, place, false),
    }),
    [proposal, open, pending],
  );
}
