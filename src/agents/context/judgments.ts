import { searchTextOf } from "../../evidence/stream/wording.ts";
import { WATCHER } from "../../kinds/facts/watched-view.ts";
import { stateChange } from "../../kinds/records/change.ts";
import { STATE } from "../../kinds/records/collections.ts";
import { sidesOf } from "../../kinds/records/compare.ts";
import { memoryEntry } from "../../kinds/records/schema/memory.ts";
import * as events from "../../review/events.ts";
import { loadReview } from "../../review/load.ts";
import { isAcceptance, type Review } from "../../review/settle.ts";
import { filesIn } from "../../review/texts.ts";
import { describeComments } from "../../review/threads.ts";
import { refsIn } from "../../store/ledger/content.ts";
import { eventById, eventsOf } from "../../store/views/events.ts";
import type { Database, View } from "../../store/views/view.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { type Gathered, type Offer, offersWithin } from "./budget.ts";
import { clipped } from "./quoting.ts";
import { pathKeys, type Ranked, rank, type Topic } from "./rank.ts";
import { type Request, reach } from "./request.ts";
import { shelf } from "./shelf.ts";

/** What reviewers made of earlier proposals. */
export type Verdict = "objections" | "acceptances";

const BUDGET_PER_ENTRY = { objections: 100, acceptances: 500 };
const SHOWN = { paths: 3, decisions: 3, comments: 4, quoteCharacters: 160 };
const INDEXED_CHARACTERS = 20_000;

/** A request for changes is still a lesson after a later revision met it. */
function decisionsFor(verdict: Verdict, review: Review): events.Decision[] {
  if (verdict === "objections") {
    // Rejecting "Still true?" retires the fact, and is told as that.
    if (review.latest.actor === WATCHER) return [];
    return review.inForce.filter(({ payload }) => !isAcceptance(payload.value));
  }
  if (!isAcceptance(review.status)) return [];
  // Accepted state and memory are told as themselves; only what the reviewer added is news.
  const isListedElsewhere = review.latest.payload.kind === STATE;
  return review.inForce.filter(
    ({ actor, payload }) =>
      payload.revision === review.latest.id &&
      (!isListedElsewhere || (payload.value === "accepted_with_follow_up" && isPerson(actor))),
  );
}

function judgmentShelf(workspace: Workspace, verdict: Verdict): View {
  const { revisionProposed, decisionMade, commentAdded, commentCorrected } = events;
  return shelf(workspace, {
    name: `context_${verdict}`,
    types: [revisionProposed, decisionMade, commentAdded, commentCorrected].map(({ type }) => type),
    subjectsOf: (batch) => batch.map(({ subject }) => subject),
    async cardOf(db, proposalId) {
      const judged = await readJudged(workspace, db, verdict, proposalId);
      if (!judged) return undefined;
      const { decisions, revisions, paths } = judged;
      const comments = await describeComments(db, workspace.ledger, proposalId, judged.comments);
      const words = await Promise.all([
        ...decisions.map(({ payload }) => workspace.ledger.text(payload.body)),
        ...revisions.map(async (revision) =>
          (await searchTextOf(workspace, revision)).slice(0, INDEXED_CHARACTERS),
        ),
      ]);
      return {
        position: Math.max(...decisions.map(({ id }) => eventById(db, id)?.position ?? 0)),
        text: [...words, ...comments.map(({ body }) => body)].join("\n"),
        keys: pathKeys(paths),
      };
    },
  });
}

export async function gatherJudgments(request: Request, verdict: Verdict): Promise<Gathered> {
  const { workspace } = request.call;
  const view = judgmentShelf(workspace, verdict);
  const db = await workspace.db.including(view);
  const limit = reach(request, BUDGET_PER_ENTRY[verdict]);
  const { ranked, total } = rank(db, view, request.topic, { limit });
  const offers = await offersWithin(request.budget, ranked, (each) =>
    offerJudgment(workspace, db, verdict, each, request.topic),
  );
  return { offers, totals: { [verdict]: total } };
}

async function offerJudgment(
  workspace: Workspace,
  db: Database,
  verdict: Verdict,
  { subject, relevance }: Ranked,
  topic: Topic,
): Promise<Offer<Verdict>[]> {
  const { ledger } = workspace;
  const judged = await readJudged(workspace, db, verdict, subject);
  const revision = judged?.revisions.at(-1);
  if (!judged || !revision) return [];
  const { review, decisions, paths, comments } = judged;
  const isAsked = (path: string | null) =>
    Number(topic.paths.some((asked) => `${path}/`.startsWith(`${asked}/`)));
  const shownPaths = paths.toSorted((a, b) => isAsked(b) - isAsked(a)).slice(0, SHOWN.paths);
  // With no path to prefer, the first are shown, so the rest need not be read.
  const candidates = topic.paths.length > 0 ? comments : comments.slice(0, SHOWN.comments);
  const shownComments = (await describeComments(db, ledger, subject, candidates))
    .toSorted((a, b) => isAsked(b.path) - isAsked(a.path))
    .slice(0, SHOWN.comments);

  const entry = {
    id: review.id,
    kind: revision.payload.kind,
    title: await ledger.text(revision.payload.title),
    status: review.status,
    paths: shownPaths,
    more_paths: paths.length - shownPaths.length,
    decisions: await Promise.all(
      decisions.slice(-SHOWN.decisions).map(async ({ actor, payload }) => ({
        value: payload.value,
        actor,
        reason: payload.body ? clipped(await ledger.text(payload.body)) : null,
      })),
    ),
    comments: shownComments.map(({ path, lines, body, quote }) => ({
      place: path && (lines ? `${path}:${lines.start}` : path),
      body: clipped(body),
      quote: quote && clipped(quote, SHOWN.quoteCharacters),
    })),
    more_comments: comments.length - shownComments.length,
  };
  const wordings = shownComments.flatMap((comment) => [comment, ...comment.wordings]);
  const sources = [
    ...judged.revisions,
    ...decisions,
    ...wordings.map(({ id }) => eventById(db, id)),
  ];
  const madeFrom = sources.flatMap((event) => refsIn(event?.payload)).map(({ ref }) => ref);
  return [{ section: verdict, entry, relevance, madeFrom }];
}

async function readJudged(workspace: Workspace, db: Database, verdict: Verdict, id: string) {
  const review = loadReview(db, id);
  const decisions = review ? decisionsFor(verdict, review) : [];
  if (!review || decisions.length === 0) return undefined;
  const judgedIds = new Set(decisions.map(({ payload }) => payload.revision));
  const revisions = review.revisions.filter((revision) => judgedIds.has(revision.id));
  // An agent's comment is a claim that nobody accepted.
  const comments = eventsOf(db, id, events.commentAdded).filter(
    ({ actor, payload }) => isPerson(actor) && judgedIds.has(payload.revision),
  );
  const touched = await Promise.all(revisions.map((revision) => pathsOf(workspace, revision)));
  return { review, decisions, revisions, comments, paths: [...new Set(touched.flat())] };
}

/** The files that a change touches, or that a proposed fact cites. */
async function pathsOf(workspace: Workspace, revision: events.Revision): Promise<string[]> {
  const files = await filesIn(workspace, revision);
  if (files) return files.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : path));
  const state = stateChange.safeParse(revision.payload.change).data;
  return (state ? await sidesOf(workspace, state) : [])
    .flatMap(({ after }) => memoryEntry.shape.citations.safeParse(after?.citations).data ?? [])
    .map(({ path }) => path);
}
