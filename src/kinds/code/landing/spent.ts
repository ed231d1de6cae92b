import type { Revision } from "../../../review/events.ts";
import type { Ledger } from "../../../store/ledger/ledger.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { defaultBranch } from "../bases.ts";
import type { Worktree } from "../worktree.ts";
import { type Accepted, acceptedFinder, type FindAccepted } from "./accepted.ts";
import { keys, readEdits } from "./accepted-view.ts";
import { type History, type Stretch, withHistory } from "./history.ts";
import { trace } from "./trace.ts";

/**
 * Whether a revision has landed and been undone: in the history of `tip`, or on one of `targets`,
 * the branches that `tip` is to be merged into.
 */
export async function isSpent(
  sources: { ledger: Ledger; history: History; find: FindAccepted },
  { change, files, editsId }: Pick<Accepted, "change" | "files" | "editsId">,
  tip: string,
  targets: readonly string[],
): Promise<boolean> {
  const { history, find } = sources;
  const since = await history.firstAncestor([change.headCommit, change.baseCommit], tip);
  const stretches: Stretch[] = [
    ...(since ? [{ tip, since, descendants: true }] : []),
    { tip, since, descendants: false },
    ...targets.map((target) => ({ tip: target, since: tip, descendants: false })),
  ];
  for (const stretch of stretches) {
    const { undone } = await trace(sources, files, stretch);
    if (undone === 0) continue;
    // Where nothing shows which came first, each acceptance of these edits allows one landing.
    if (stretch.descendants || undone >= (await find([keys.sameEdits(editsId)])).length) {
      return true;
    }
  }
  return false;
}

/** The same for work in a checkout, which is bound for the default branch. */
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
  return withHistory(worktree, (history) => isSpent({ ledger, history, find }, edits, tip, refs));
}
