import * as z from "zod";
import { textRef } from "../../store/ledger/content.ts";
import { eventId } from "../../store/ledger/event.ts";
import { defineEvent } from "../../store/workspace/feature.ts";

/** The subject of each of these events is the proposal that stands for the pull request. */

const copy = z.object({
  /** GitHub's kind of remark and its id, as in `line 42`. */
  remark: z.string(),
  comment: eventId,
  /** A hash of what it said. GitHub gives no time for the edit or dismissal of a review. */
  digest: z.string(),
});
export type Copy = z.output<typeof copy>;

export const pullFetched = defineEvent({
  type: "pull.fetched",
  payload: z.object({
    url: textRef,
    /** A hash that stays when the repository is renamed. */
    key: z.string(),
    revision: eventId,
    /** The commit that the revision stands for. A push that changes no file moves only this. */
    head: z.string(),
    copies: z.array(copy),
  }),
  tags: ({ key }) => [key],
  noun: () => "pull request",
});

export const reviewPublished = defineEvent({
  type: "pull.published",
  payload: z.object({ review: z.int(), url: textRef, carries: z.array(eventId) }),
  noun: () => "published review",
  needsAuthority: () => true,
});
