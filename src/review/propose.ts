import { fail } from "../base/errors.ts";
import { hashJson } from "../base/hash.ts";
import { shortId } from "../base/ids.ts";
import type { Outcome } from "../store/workspace/action.ts";
import { lookUp } from "../store/workspace/lookup.ts";
import type { Action, Call, Workspace } from "../store/workspace/workspace.ts";
import { objectTag, type Revision, revisionProposed } from "./events.ts";
import { findTarget, loadReview } from "./load.ts";
import { type ProposalCommand, type ProposalState, proposalEvent } from "./proposal-rules.ts";
import { findRejections } from "./rejections.ts";
import { findRelated } from "./related.ts";
import type { Proposed } from "./schema.ts";
import { isAcceptance, type Review, statusOf } from "./settle.ts";

/** Says which proposal a change continues, if any. */
export interface Continuation {
  kind: string;
  /** The proposal to revise, by id. */
  revises?: string;
  /** Starts a proposal even where one could be continued. */
  new?: boolean;
  /** Where the work is done. Without `revises`, this actor's unfinished proposal there is revised. */
  lane?: readonly string[];
  /** Narrows the lane to the proposals that this part of the work continues. */
  part?: { name: readonly string[]; continues(latest: Revision): Promise<boolean> };
}

export interface Proposal
  extends Continuation,
    ProposalCommand,
    Pick<Revision["payload"], "change" | "bases" | "size"> {
  /** Without a `title`, a revision keeps its proposal's, and a new proposal takes this. */
  fallbackTitle: string;
  origin?: string;
  /** Whether an accepted revision of the same change is used up or showed too little, so a new review is due. */
  isSpent?(accepted: Revision): Promise<boolean>;
  /** Ids of events, or prefixes of them. */
  evidence?: readonly string[];
}

/** How every kind of subject enters the loop. Returns the earlier revision if it is the same. */
export async function recordRevision(action: Action, proposal: Proposal): Promise<Revision> {
  const { call, workspace } = action;
  const { kind, objectId, change, bases, size, title, description, origin } = proposal;
  const lane = laneOf(call, proposal);
  // Other parts of a lane are other work, and need not wait their turn.
  const part = proposal.part && hashJson([lane ?? "", ...proposal.part.name]);
  if (!proposal.new) action.guard(objectTag(objectId), ...[part ?? lane ?? []].flat());

  const continued = await findContinued(call, proposal);
  const earlier = continued ?? (proposal.new ? undefined : await findSame(call, objectId));
  if (earlier) action.guard(earlier.id);
  const state = earlier && (await readState(workspace, earlier, proposal, earlier === continued));
  const event = proposalEvent(state, proposal);
  if (event.type === "repeated") return event.revision;

  const { review: revised, supersedes = [] } = event.type === "revised" ? event : {};
  const before = revised?.latest.payload;
  const payload = {
    kind,
    title:
      title === undefined && before ? before.title : action.text(title ?? proposal.fallbackTitle),
    description: description ? action.text(description) : before?.description,
    origin: origin ? action.text(origin) : undefined,
    evidence: findEvidence(workspace, proposal.evidence ?? []),
    supersedes,
    objectId,
    change,
    bases,
    size,
    lane,
    part,
    conversation: storeConversation(action),
  };
  return action.record(revisionProposed, revised?.id ?? action.newSubject(), payload);
}

function storeConversation({ call, text }: Action) {
  if (!call.conversation) return undefined;
  const { key, client, ...told } = call.conversation;
  const [id, model, prompt] = [told.id, told.model, told.prompt].map((each) =>
    each ? text(each) : undefined,
  );
  return { key, client: text(client), id, model, prompt };
}

export async function findContinued(
  call: Call,
  continuation: Continuation,
): Promise<Review | undefined> {
  const { kind, revises } = continuation;
  if (revises && continuation.new) {
    fail(
      "INVALID_INPUT",
      "A change cannot be both new and a revision.",
      "Drop --new or --revises.",
    );
  }
  if (revises) {
    const { review } = await findTarget(call.workspace, revises);
    if (review.latest.payload.kind === kind) return review;
    fail(
      "INVALID_INPUT",
      `${shortId(review.id)} is not a ${kind} proposal.`,
      "Name one that is, or propose anew.",
    );
  }
  const lane = laneOf(call, continuation);
  if (!lane || continuation.new) return undefined;
  for await (const review of proposalsWhere(call, "lane = ? AND NOT finished", lane)) {
    if ((await continuation.part?.continues(review.latest)) ?? true) return review;
  }
  return undefined;
}

export async function describeProposed(
  workspace: Workspace,
  revision: Outcome<Revision["payload"]>,
): Promise<Proposed> {
  // The views may not hold a new revision yet.
  const fresh = revision.reused ? undefined : loadReview(workspace.db, revision.subject, revision);
  const review = fresh ?? (await findTarget(workspace, revision.id)).review;
  const earlierRejections = await findRejections(workspace, revision);
  return {
    proposalId: review.id,
    revisionId: revision.id,
    objectId: revision.payload.objectId,
    title: await workspace.ledger.text(revision.payload.title),
    revisionNumber: review.revisions.findIndex(({ id }) => id === revision.id) + 1,
    status: statusOf(review, revision),
    unchanged: revision.reused,
    earlierRejections,
    related: await findRelated(workspace, revision, earlierRejections),
  };
}

/** The events that ids or prefixes stand for. A subject stands for its latest event. */
export function findEvidence({ db }: Workspace, ids: readonly string[]): string[] {
  const latestOf = "SELECT id, max(position) FROM events WHERE subject = ?";
  const found = ids.flatMap((id) => {
    const { subject, event } = lookUp(db, id);
    return (event ?? db.get<{ id: string }>(latestOf, subject))?.id ?? [];
  });
  return [...new Set(found)];
}

async function readState(
  { ledger }: Workspace,
  review: Review,
  proposal: Proposal,
  isContinued: boolean,
): Promise<ProposalState> {
  const { latest, status } = review;
  const { objectId, title, description } = latest.payload;
  if (objectId !== proposal.objectId) return { review, isContinued, words: {} };
  const words = { title: await ledger.text(title), description: await ledger.text(description) };
  const isSpent = isAcceptance(status) && (await proposal.isSpent?.(latest));
  return { review, isContinued, words, isSpent };
}

async function findSame(call: Call, objectId: string) {
  return (await proposalsWhere(call, "object_id = ? AND actor = ?", objectId, call.actor).next())
    .value;
}

/** The latest first. */
async function* proposalsWhere(
  { workspace }: Call,
  where: string,
  ...values: string[]
): AsyncGenerator<Review, undefined> {
  const { db } = workspace;
  const sql = `SELECT id FROM proposals WHERE ${where} ORDER BY position DESC`;
  for (const { id } of db.all<{ id: string }>(sql, ...values)) {
    const review = loadReview(db, id);
    if (review) yield review;
  }
}

function laneOf({ actor, conversation }: Call, { kind, lane }: Continuation): string | undefined {
  return lane && hashJson([actor, kind, ...lane, ...(conversation ? [conversation.key] : [])]);
}
