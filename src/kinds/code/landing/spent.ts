import type { Revision } from "../../../review/events.ts";
import { findTarget } from "../../../review/load.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { defaultBranch } from "../bases.ts";
import type { Worktree } from "../worktree.ts";
import { type Edits, keys, readEdits } from "./accepted-view.ts";
import { withHistory } from "./history.ts";
import { objectionsTo } from "./objections.ts";
import { type Sources, sourcesOf } from "./sources.ts";
import { trace } from "./trace.ts";

/**
 * Whether a revision has landed and been undone: in the history of `tip`, or on one of `targets`,
 * the branches that `tip` is to be merged into.
 */
export async function isSpent(sources: Sources, edits: Edits, tip: string, targets: string[]) {
  if (await isUndoneSinceProposal(sources, edits, tip)) return true;

  // In these, nothing shows what came before the proposal, so each acceptance allows one landing.
  const { headCommit, baseCommit, forkCommit = null } = edits.change;
  const start = await sources.history.firstAncestor([headCommit, baseCommit, forkCommit], tip);
  for (const ends of [{ tip, since: start }, ...targets.map((to) => ({ tip: to, since: tip }))]) {
    const { undone } = await trace(sources, edits.files, { ...ends, descendants: false });
    if (undone > 0 && undone >= (await acceptancesAt(sources, edits, ends.since))) return true;
  }
  return false;
}

async function isUndoneSinceProposal(sources: Sources, { change, files }: Edits, tip: string) {
  const since = await sources.history.firstAncestor([change.headCommit, change.baseCommit], tip);
  if (since === null) return false;
  return (await trace(sources, files, { tip, since, descendants: true })).undone > 0;
}

/** How many acceptances of the same edits were left at a commit. */
async function acceptancesAt(sources: Sources, { editsId }: Edits, commit: string | null) {
  let left = 0;
  for (const accepted of await sources.find([keys.sameEdits(editsId)])) {
    if (commit === null || !(await isUndoneSinceProposal(sources, accepted, commit))) left++;
  }
  return left;
}

/** Whether work in a checkout, bound for the default branch, is spent or objected to. */
export async function isSpentIn(
  workspace: Workspace,
  worktree: Worktree,
  revision: Revision,
  tip = worktree.head,
): Promise<boolean> {
  const edits = await readEdits(workspace.ledger, revision);
  if (!edits || tip === null) return false;
  const accepted = { ...(await findTarget(workspace, revision.id)), ...edits };
  if ((await objectionsTo(workspace, worktree, accepted)).length > 0) return true;
  const { refs } = await defaultBranch(worktree);
  return withHistory(worktree, (history) =>
    isSpent(sourcesOf(workspace, history), edits, tip, refs),
  );
}
