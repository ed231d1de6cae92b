import { WATCHER } from "../../kinds/facts/watched-view.ts";
import { STATE } from "../../kinds/records/collections.ts";
import * as events from "../../review/events.ts";
import { loadReview } from "../../review/load.ts";
import { codeIn, gistOf } from "../../review/related.ts";
import { isAcceptance, type Review } from "../../review/settle.ts";
import { filesIn } from "../../review/texts.ts";
import { describeComments } from "../../review/threads.ts";
import { refsIn } from "../../store/ledger/content.ts";
import { eventById, eventsOf } from "../../store/views/events.ts";
import type { Topic } from "../../store/views/terms.ts";
import type { IndexEntry } from "../../store/views/text-index.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import type { Indexer, Workspace } from "../../store/workspace/workspace.ts";
import { type Gathered, type Offer, offersWithin } from "./budget.ts";
import { clipped } from "./quoting.ts";
import type { Ranked, Ranking } from "./rank.ts";
import type { Request } from "./request.ts";

/** What reviewers made of earlier proposals. */
type Verdict = "objections" | "acceptances";

const SHOWN = { paths: 3, decisions: 3, comments: 4, quoteCharacters: 160 };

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

const VERDICTS = ["objections", "acceptances"] as const;
const { revisionProposed, decisionMade, commentAdded, commentCorrected } = events;

export const judgmentsIndexer: Indexer = {
  groups: VERDICTS,
  types: [revisionProposed, decisionMade, commentAdded, commentCorrected].map(({ type }) => type),
  async entriesOf(workspace, proposalId) {
    const { db, ledger } = workspace;
    const review = loadReview(db, proposalId);
    if (!review?.decisions.length) return undefined;
    const entries: IndexEntry[] = [];
    for (const verdict of VERDICTS) {
      const judged = await readJudged(workspace, verdict, review);
      if (!judged) continue;
      const { decisions, revisions, paths } = judged;
      const comments = await describeComments(db, ledger, proposalId, judged.comments);
      const said = [
        ...revisions.flatMap(({ payload }) => [payload.title, payload.description]),
        ...decisions.map(({ payload }) => payload.body),
      ];
      const words = await Promise.all(said.map((ref) => ledger.text(ref)));
      // Accepted code is in the repository, and comparing all of it would slow every write.
      const objected = verdict === "objections" ? revisions.slice(-1) : [];
      const gists = await Promise.all(objected.map((revision) => gistOf(workspace, revision)));
      entries.push({
        group: verdict,
        position: Math.max(...decisions.map(({ id }) => eventById(db, id)?.position ?? 0)),
        text: [...words, ...comments.map(({ body }) => body)].join("\n"),
        context: [
          ...comments.map(({ quote }) => quote),
          ...gists.flatMap((gist) => [gist.text, codeIn(gist)]),
        ].join("\n"),
        paths,
      });
    }
    return entries;
  },
};

export async function gatherJudgments(
  { call, budget, topic }: Request,
  verdict: Verdict,
  { ranked, total }: Ranking,
): Promise<Gathered> {
  const offers = await offersWithin(budget, ranked, (each) =>
    offerJudgment(call.workspace, verdict, each, topic),
  );
  return { offers, totals: { [verdict]: total } };
}

async function offerJudgment(
  workspace: Workspace,
  verdict: Verdict,
  { subject, relevance, off_topic }: Ranked,
  topic: Topic,
): Promise<Offer<Verdict>[]> {
  const { db, ledger } = workspace;
  const judged = await readJudged(workspace, verdict, loadReview(db, subject));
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
    off_topic,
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

async function readJudged(workspace: Workspace, verdict: Verdict, review: Review | undefined) {
  const decisions = review ? decisionsFor(verdict, review) : [];
  if (!review || decisions.length === 0) return undefined;
  const judgedIds = new Set(decisions.map(({ payload }) => payload.revision));
  const revisions = review.revisions.filter((revision) => judgedIds.has(revision.id));
  // An agent's comment is a claim that nobody accepted.
  const comments = eventsOf(workspace.db, review.id, commentAdded).filter(
    ({ actor, payload }) => isPerson(actor) && judgedIds.has(payload.revision),
  );
  const touched = await Promise.all(revisions.map((revision) => pathsOf(workspace, revision)));
  return { review, decisions, revisions, comments, paths: [...new Set(touched.flat())] };
}

/** The files that a change touches, or that a proposed fact cites. */
async function pathsOf(workspace: Workspace, revision: events.Revision): Promise<string[]> {
  const files = await filesIn(workspace, revision);
  if (files) return files.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : path));
  return (await gistOf(workspace, revision)).paths;
}
