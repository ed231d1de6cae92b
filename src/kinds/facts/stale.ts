import type { Staleness, Workspace } from "../../store/workspace/workspace.ts";
import { looksFrom } from "./looks.ts";
import { FACT_PREFIX, watchedView } from "./watched-view.ts";

/** The facts that are stale in this worktree, by id: among `ids`, or else among all. */
export async function staleFacts(
  workspace: Workspace,
  ids?: readonly string[],
): Promise<Map<string, Staleness>> {
  const stale = [...(await workspace.staleSubjects(ids?.map((id) => FACT_PREFIX + id)))];
  return new Map(stale.map(([subject, why]) => [subject.slice(FACT_PREFIX.length), why]));
}

/** Every inbox pays for this, so the code that examines a fact loads only when one is due. */
export async function findStale(
  workspace: Workspace,
  among?: readonly string[],
): Promise<Map<string, Staleness>> {
  const looks = looksFrom(await workspace.views.current(watchedView), workspace.place.root, among);
  const due = looks.due();
  if (due.length > 0) {
    const examine = (await import("./reconfirm.ts")).examiner(workspace);
    const taken = [];
    for (const fact of due) taken.push({ ...fact, ...(await examine(fact.subject)) });
    await looks.keep(taken);
  }
  return looks.stale();
}
