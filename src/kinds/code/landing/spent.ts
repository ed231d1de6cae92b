import type { Revision } from "../../../review/events.ts";
import { findTarget } from "../../../review/load.ts";
import type { Ledger } from "../../../store/ledger/ledger.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { defaultBranch } from "../bases.ts";
import type { Worktree } from "../worktree.ts";
import { acceptedFinder, type FindAccepted } from "./accepted.ts";
import { type Edits, keys, readEdits } from "./accepted-view.ts";
import { type History, withHistory } from "./history.ts";
import { objectionFinder } from "./objections.ts";
import { trace } from "./trace.ts";

export interface Sources {
  ledger: Ledger;
  history: History;
  find: FindAccepted;
}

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
  const { ledger } = workspace;
  const edits = await readEdits(ledger, revision);
  if (!edits || tip === null) return false;
  const find: FindAccepted = async (wanted) => (await acceptedFinder(workspace))(wanted);
  const { refs } = await defaultBranch(worktree);
  const accepted = { ...(await findTarget(workspace, revision.id)), ...edits };
  const { unsettled } = await objectionFinder(workspace);
  return withHistory(
    worktree,
    async (history) =>
      (await unsettled(accepted, history)).length > 0 ||
      isSpent({ ledger, history, find }, edits, tip, refs),
  );
}
