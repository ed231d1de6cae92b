import type { LedgerEvent } from "../store/ledger/event.ts";
import type { Ledger } from "../store/ledger/ledger.ts";
import { eventsOf } from "../store/views/events.ts";
import type { Database } from "../store/views/view.ts";
import { authorship } from "../store/workspace/fields.ts";
import { type Comment, commentAdded, commentCorrected, commentResolved } from "./events.ts";
import type { WrittenComment } from "./schema.ts";
import { unreplaced } from "./settle.ts";

/** Comments of a proposal, with their corrections and their threads' state, in linear time. */
export function describeComments(
  db: Database,
  ledger: Ledger,
  proposalId: string,
  comments: Comment[] = eventsOf(db, proposalId, commentAdded),
): Promise<WrittenComment[]> {
  const corrections = byComment(eventsOf(db, proposalId, commentCorrected));
  const resolutions = byComment(eventsOf(db, proposalId, commentResolved));

  return Promise.all(
    comments.map(async (comment) => {
      const { revision, track, replyTo, anchor, suggestion } = comment.payload;
      const corrected = corrections.get(comment.id) ?? [];
      const current = unreplaced(corrected, ({ payload }) => payload.supersedes);
      const marks = unreplaced(
        resolutions.get(replyTo ?? comment.id) ?? [],
        ({ payload }) => payload.supersedes,
      );
      const wordings = (corrected.length > 0 ? [comment, ...corrected] : []).map(
        async (wording) => ({
          ...authorship(wording),
          body: await ledger.text(wording.payload.body),
          current: current.some(({ id }) => id === wording.id),
        }),
      );
      return {
        ...authorship(comment),
        revisionId: revision,
        body: await ledger.text((current.at(-1) ?? comment).payload.body),
        track: track ?? comment.actor,
        replyTo: replyTo ?? null,
        path: await ledger.text(anchor?.path),
        side: anchor?.side ?? null,
        lines: anchor?.lines ?? null,
        quote: await ledger.text(anchor?.quote),
        suggestion: await ledger.text(suggestion),
        // Where a resolve and a reopen crossed, the thread stays open.
        resolved: marks.length > 0 && marks.every(({ payload }) => payload.resolved),
        wordings: await Promise.all(wordings),
      };
    }),
  );
}

function byComment<F extends LedgerEvent<{ comment: string }>>(events: F[]): Map<string, F[]> {
  const groups = new Map<string, F[]>();
  for (const event of events) {
    const group = groups.get(event.payload.comment) ?? [];
    group.push(event);
    groups.set(event.payload.comment, group);
  }
  return groups;
}
