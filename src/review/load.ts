import { fail } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import type { LedgerEvent } from "../store/ledger/event.ts";
import { selectEvents } from "../store/views/events.ts";
import type { Database } from "../store/views/view.ts";
import { isOfType } from "../store/workspace/feature.ts";
import {
  draftRevisions,
  lookUpWithDrafts,
  openDraft,
  watcherOf,
} from "../store/workspace/watcher.ts";
import type { EventType, Workspace } from "../store/workspace/workspace.ts";
import {
  clarificationGiven,
  decisionMade,
  proposalWithdrawn,
  questionAnswered,
  questionAsked,
  type Revision,
  revisionProposed,
} from "./events.ts";
import { isFinished, type Review, settle } from "./settle.ts";

/** The events that bear on where a proposal stands. */
export const SETTLING_TYPES = [
  revisionProposed,
  decisionMade,
  questionAsked,
  questionAnswered,
  proposalWithdrawn,
  clarificationGiven,
].map(({ type }) => type);

const SETTLING = `type IN ('${SETTLING_TYPES.join("', '")}') AND counts ORDER BY position`;

/** `unfolded` is an event of the proposal that the views may not hold, such as a draft. */
export function loadReview(db: Database, proposalId: string, unfolded?: LedgerEvent) {
  return settleEvents(selectEvents(db, `WHERE subject = ? AND ${SETTLING}`, proposalId), unfolded);
}

/** As `loadReview` for each, in one query. */
export function loadReviews(
  db: Database,
  ids: string[],
  unfolded: (LedgerEvent | undefined)[],
): Review[] {
  const clauses = `WHERE subject IN (SELECT value FROM json_each(?)) AND ${SETTLING}`;
  const bySubject = new Map(ids.map((id): [string, LedgerEvent[]] => [id, []]));
  for (const event of selectEvents(db, clauses, JSON.stringify(ids)))
    bySubject.get(event.subject)?.push(event);
  return ids.flatMap((id, index) => settleEvents(bySubject.get(id) ?? [], unfolded[index]) ?? []);
}

function settleEvents(events: LedgerEvent[], unfolded?: LedgerEvent): Review | undefined {
  if (unfolded && !events.some(({ id }) => id === unfolded.id)) events.push(unfolded);
  const ofType = <Payload>(type: EventType<Payload>) =>
    events.filter((event) => isOfType(event, type));
  return settle({
    revisions: ofType(revisionProposed),
    decisions: ofType(decisionMade),
    questions: ofType(questionAsked),
    answers: ofType(questionAnswered),
    withdrawals: ofType(proposalWithdrawn),
    clarifications: ofType(clarificationGiven),
  });
}

/** With the revision that a watcher has drafted for it, if there is one. */
export async function loadWithDraft(workspace: Workspace, proposalId: string) {
  const { db } = workspace;
  const review = loadReview(db, proposalId);
  if (review && (isFinished(review.status) || !watcherOf(workspace, review.latest))) return review;
  const [draft] = await draftRevisions(workspace, proposalId);
  return draft ? loadReview(db, proposalId, await openDraft(workspace, draft)) : review;
}

export interface Target {
  db: Database;
  review: Review;
  /** The revision that the id names, else the proposal's latest. */
  revision: Revision;
  namesRevision: boolean;
}

/** Takes the id of a proposal, or of anything in one. */
export async function findTarget(workspace: Workspace, id: string): Promise<Target> {
  const { db } = workspace;
  const { subject, event } = await lookUpWithDrafts(workspace, id);
  const review =
    (await loadWithDraft(workspace, subject)) ??
    fail(
      "NOT_FOUND",
      `"${shortId(id)}" is not a proposal.`,
      "`countersign inbox --all` lists them.",
    );
  const named = review.revisions.find((revision) => revision.id === event?.id);
  return { db, review, revision: named ?? review.latest, namesRevision: named !== undefined };
}

/** As `findTarget`, for a proposal that must be of one kind, with its revision's change. */
export async function findChange<Change>(
  workspace: Workspace,
  id: string,
  kind: string,
  schema: { parse(change: unknown): Change },
) {
  const target = await findTarget(workspace, id);
  const { payload } = target.revision;
  if (payload.kind === kind) return { ...target, change: schema.parse(payload.change) };
  return fail(
    "INVALID_INPUT",
    `${shortId(target.review.id)} is a ${payload.kind} proposal, not a ${kind} proposal.`,
    `\`countersign inbox --kind ${kind}\` lists those.`,
  );
}
