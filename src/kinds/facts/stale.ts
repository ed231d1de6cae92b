import { Batcher } from "../../store/log/batcher.ts";
import type {
  DraftRevision,
  Staleness,
  Watcher,
  Workspace,
} from "../../store/workspace/workspace.ts";
import { STATE } from "../records/collections.ts";
import { lastDraft, verdictsIn, type Watched } from "./verdicts.ts";
import { FACT_PREFIX, WATCHER, watchedView } from "./watched-view.ts";

/** Every inbox pays for the watcher, so the code that examines a fact loads only when one is due. */
const loadExaminer = () => import("./reconfirm.ts");

/** Asks "Still true?" of each fact whose cited code has changed in this worktree. */
export const citationWatcher: Required<Watcher> = {
  actor: WATCHER,
  stale: async (workspace, among) => (await currentVerdicts(workspace, among)).stale(),
  drafts,
  apply: async (action, answer) => (await loadExaminer()).applyAnswer(action, answer),
};

/** The facts that are stale in this worktree, by id: among `ids`, or else among all. */
export async function staleFacts(
  workspace: Workspace,
  ids?: readonly string[],
): Promise<Map<string, Staleness>> {
  const among = ids?.map((id) => FACT_PREFIX + id);
  const stale = [...(await citationWatcher.stale(workspace, among))];
  return new Map(stale.map(([subject, why]) => [subject.slice(FACT_PREFIX.length), why]));
}

async function drafts(workspace: Workspace, idPrefix?: string): Promise<DraftRevision[]> {
  // A draft that is known by its id needs a look at its own fact only.
  const known = idPrefix ? (await keptVerdicts(workspace)).questions(idPrefix) : [];
  const verdicts = await currentVerdicts(
    workspace,
    known.length > 0 ? subjectsOf(known) : undefined,
  );
  const drafting = new Batcher(async (facts: Watched[]) => {
    const found = await (await loadExaminer()).examine(workspace, facts, true);
    await (await keptVerdicts(workspace, subjectsOf(facts))).keep(found);
    return found.map(({ draft }) => draft);
  });
  if (idPrefix && verdicts.questions(idPrefix).length === 0) {
    // It may be the id of a revision that was read before the views were last built.
    const unread = verdicts.questions().filter(({ revisionId }) => !revisionId);
    await Promise.all(unread.map((fact) => drafting.submit(fact)));
  }
  return verdicts.questions(idPrefix).map(({ proposalId, revisionId, basis, ...fact }) => ({
    proposalId,
    revisionId,
    kind: STATE,
    order: fact.touched,
    load: async () =>
      lastDraft(workspace.db, workspace.place.root, fact.subject, basis) ?? drafting.submit(fact),
  }));
}

const subjectsOf = (facts: Watched[]) => facts.map(({ subject }) => subject);

async function currentVerdicts(workspace: Workspace, among?: readonly string[]) {
  const verdicts = await keptVerdicts(workspace, among);
  const due = verdicts.due();
  if (due.length > 0)
    await verdicts.keep(await (await loadExaminer()).examine(workspace, due, false));
  return verdicts;
}

async function keptVerdicts({ db, place }: Workspace, among?: readonly string[]) {
  return verdictsIn(await db.including(watchedView), place.root, among);
}
