import type { Staleness, Watcher, Workspace } from "../../store/workspace/workspace.ts";
import { verdictsIn } from "./verdicts.ts";
import { FACT_PREFIX, WATCHER, watchedView } from "./watched-view.ts";

/** Every inbox pays for the watcher, so the code that examines a fact loads only when one is due. */
const loadExaminer = () => import("./reconfirm.ts");

/** Asks "Still true?" of each fact whose cited code has changed in this worktree. */
export const citationWatcher: Required<Watcher> = {
  actor: WATCHER,
  stale: async (workspace, among) => (await currentVerdicts(workspace, among)).stale(),
  async drafts(workspace, idPrefix) {
    // A draft that is known by its id needs a look at its own fact only.
    const known = idPrefix ? (await keptVerdicts(workspace)).drafts(idPrefix) : [];
    const among = known.length > 0 ? known.map(({ subject }) => subject) : undefined;
    return (await currentVerdicts(workspace, among)).drafts(idPrefix);
  },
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

async function currentVerdicts(workspace: Workspace, among?: readonly string[]) {
  const verdicts = await keptVerdicts(workspace, among);
  const due = verdicts.due();
  if (due.length > 0) await verdicts.keep(await (await loadExaminer()).examine(workspace, due));
  return verdicts;
}

async function keptVerdicts({ db, place }: Workspace, among?: readonly string[]) {
  return verdictsIn(await db.including(watchedView), place.root, among);
}
