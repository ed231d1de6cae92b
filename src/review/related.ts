import { cutAtWord } from "../base/text.ts";
import { eventById } from "../store/views/events.ts";
import { type IndexEntry, rank, sizeOf } from "../store/views/text-index.ts";
import { kindNamed } from "../store/workspace/feature.ts";
import { updateIndex } from "../store/workspace/memory-index.ts";
import { watcherOf } from "../store/workspace/watcher.ts";
import type { Gist, Indexer, Workspace } from "../store/workspace/workspace.ts";
import { decisionMade, type Revision, revisionProposed } from "./events.ts";
import { loadReview } from "./load.ts";
import { rejectionsView } from "./rejections-view.ts";
import { type Idea, ideaOf, resemblanceTo } from "./resemblance.ts";
import type { EarlierRejection, Related } from "./schema.ts";
import { ifThere } from "./texts.ts";

/** The groups of the index whose entries hold a `Relatable`. */
export const [FACTS, REJECTIONS] = ["facts", "rejections"] as const;

export interface Relatable {
  /** Absent where it is not for every reader. */
  related?: Related;
  idea?: Idea;
}

const MOST = { related: 5, rejections: 3, compared: 50, characters: 400 };
/** A fact that scores less than this share of the best one's score is chance. */
const LEAST_SHARE = 0.2;

/** The rejections that a revision repeats, then the accepted facts that bear on it most. */
export async function findRelated(
  workspace: Workspace,
  revision: Revision,
  identical: readonly EarlierRejection[],
): Promise<Related[]> {
  const { db, ledger } = workspace;
  await updateIndex(workspace);
  if (sizeOf(db, FACTS) + sizeOf(db, REJECTIONS) === 0) return [];
  const gist = await gistOf(workspace, revision);
  const { description, bases = [] } = revision.payload;
  // Any other description is written for the proposer, and says nothing of the change.
  const told = gist.edits ? await ledger.text(description) : null;
  const topic = { text: `${gist.text}\n${told ?? ""}`, code: codeIn(gist), paths: gist.paths };

  const resemblance = resemblanceTo(ideaOf(gist));
  const rejections = rank<Relatable>(db, { [REJECTIONS]: MOST.compared }, topic)
    .map((match) => match.data())
    .map(({ related, idea }) => ({ related, score: idea ? resemblance(idea) : 0 }))
    .filter(({ related, score }) => score > 0 && related?.revisionId !== revision.id)
    .sort((one, other) => other.score - one.score)
    .flatMap(({ related }) => related ?? []);
  const repeated = [...identical.map(asRelated), ...rejections].filter(
    ({ id }, index, all) => all.findIndex((each) => each.id === id) === index,
  );

  const facts = rank<Relatable>(db, { [FACTS]: 2 * MOST.related }, topic)
    .filter(({ subject, isRelevant }) => isRelevant && !bases.some((it) => it.subject === subject))
    .filter(({ score }, _, [best]) => score >= LEAST_SHARE * (best?.score ?? 0))
    .flatMap((match) => match.data().related ?? []);
  const room = Math.max(MOST.rejections, MOST.related - facts.length);
  return [...repeated.slice(0, room), ...facts].slice(0, MOST.related);
}

/** Each revision whose rejection stands. To reject a watcher's question is to answer it. */
export const rejectionsIndexer: Indexer = {
  groups: [REJECTIONS],
  // A rejection can arrive before its revision.
  types: [decisionMade.type, revisionProposed.type],
  readWith: (workspace) => [rejectionsView(workspace)],
  async entriesOf(workspace, proposalId) {
    const { db, ledger } = workspace;
    const review = loadReview(db, proposalId);
    if (!review?.decisions.some(({ payload }) => payload.value === "rejected")) return undefined;
    const entries: IndexEntry[] = [];
    for (const revision of review.revisions) {
      const decision = review.inForce.findLast(
        ({ payload }) => payload.revision === revision.id && payload.value === "rejected",
      );
      if (!decision || watcherOf(workspace, revision)) continue;
      const related = asRelated({
        proposalId,
        revisionId: revision.id,
        title: await ledger.text(revision.payload.title),
        reason: await ledger.text(decision.payload.body),
      });
      const position = eventById(db, decision.id)?.position ?? 0;
      entries.push(rejectionEntry(position, await gistOf(workspace, revision), related));
    }
    return entries;
  },
};

export function rejectionEntry(position: number, gist: Gist, related: Related): IndexEntry {
  const data: Relatable = { related, idea: ideaOf(gist) };
  const { text, paths } = gist;
  return { group: REJECTIONS, position, text, paths, context: codeIn(gist), data };
}

export function shortened(text: string): string {
  return text.length > MOST.characters ? `${cutAtWord(text, MOST.characters)}…` : text;
}

/** A change that has no words of its own goes by its title. */
export async function gistOf(workspace: Workspace, { payload }: Revision): Promise<Gist> {
  const reading = kindNamed(workspace, payload.kind).then(async (kind) =>
    kind.gist
      ? kind.gist(workspace, payload.change)
      : { text: await kind.searchText(workspace, payload.change), paths: [] },
  );
  const gist = (await ifThere(reading)) ?? { text: "", paths: [] };
  return { ...gist, text: gist.text || (await workspace.ledger.text(payload.title)) };
}

export function codeIn({ edits = [], cited = "" }: Gist): string {
  return [cited, ...edits.map(({ added }) => added), ...edits.map(({ removed }) => removed)].join(
    "\n",
  );
}

function asRelated(
  rejection: Pick<EarlierRejection, "proposalId" | "revisionId" | "title" | "reason">,
): Related {
  const { proposalId: id, revisionId, title, reason } = rejection;
  return { id, kind: "rejection", title, reason: reason && shortened(reason), revisionId };
}
