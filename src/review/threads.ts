import type { LedgerEvent } from "../store/ledger/event.ts";
import type { Ledger } from "../store/ledger/ledger.ts";
import { eventsOf, selectEvents } from "../store/views/events.ts";
import type { Database } from "../store/views/view.ts";
import { authorship, paged } from "../store/workspace/fields.ts";
import type { EventType } from "../store/workspace/workspace.ts";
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
  const ids = comments.flatMap(({ id, payload }) => [id, payload.replyTo ?? []].flat());
  const corrections = amendmentsOf(db, proposalId, commentCorrected, ids);
  const resolutions = amendmentsOf(db, proposalId, commentResolved, ids);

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

/** The corrections or resolutions of some comments. SQLite passes over the others unparsed. */
export function amendmentsOf<Payload extends { comment: string }>(
  db: Database,
  proposalId: string,
  { type }: EventType<Payload>,
  commentIds: string[],
) {
  const clauses = `WHERE subject = ? AND type = ? AND counts
    AND payload ->> 'comment' IN (SELECT value FROM json_each(?)) ORDER BY position`;
  const groups = new Map<string, LedgerEvent<Payload>[]>();
  for (const event of selectEvents<Payload>(
    db,
    clauses,
    proposalId,
    type,
    JSON.stringify(commentIds),
  )) {
    if (!groups.get(event.payload.comment)?.push(event)) groups.set(event.payload.comment, [event]);
  }
  return groups;
}

/** A proposal's last comments before a position, with the earlier ones that start their threads. */
export function pageOfComments(
  db: Database,
  proposalId: string,
  { limit, before = Number.MAX_SAFE_INTEGER }: { limit: number; before?: number },
) {
  const clauses =
    "WHERE subject = ? AND type = ? AND counts AND position < ? ORDER BY position DESC LIMIT ?";
  const rows = selectEvents<Comment["payload"]>(
    db,
    clauses,
    proposalId,
    commentAdded.type,
    before,
    limit + 1,
  );
  const { page, next } = paged(rows, limit, ({ position }) => position);
  const missing = new Set(page.flatMap(({ payload }) => payload.replyTo ?? []));
  for (const { id } of page) missing.delete(id);
  const starts = [...missing].flatMap((id) =>
    selectEvents<Comment["payload"]>(
      db,
      "WHERE id = ? AND +subject = ? AND +type = ? AND counts",
      id,
      proposalId,
      commentAdded.type,
    ),
  );
  return {
    comments: [...starts, ...page].sort((one, other) => one.position - other.position),
    next,
  };
}
