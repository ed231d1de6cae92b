import { unless } from "../../../base/errors.ts";
import { decisionMade, revisionProposed } from "../../../review/events.ts";
import type { View } from "../../../store/views/view.ts";
import type { Landed } from "../../../store/workspace/landing-status.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { isShallow } from "../shallow.ts";
import type { Worktree } from "../worktree.ts";
import type { Accepted } from "./accepted.ts";
import { NO_HISTORY, withHistory } from "./history.ts";
import { destinations, survey } from "./landed.ts";

/** What git's history says of an accepted revision. */
interface Progress {
  landed?: Landed;
  /** The commit that brought it to the current branch. */
  committed?: string;
  spent?: boolean;
}

/** Readers keep each revision's last answer here, with all that the answer depends on. */
const progressView: View = {
  name: "landing_progress",
  version: 1,
  readsContent: true,
  types: [],
  tables: {
    landing_progress:
      "CREATE TABLE landing_progress (revision TEXT PRIMARY KEY, basis TEXT, answer TEXT)",
  },
  fold: () => () => {},
};

/** History is read only if a branch has moved, or another acceptance may have come or gone. */
export async function progressOf(
  workspace: Workspace,
  worktree: Worktree,
  each: Accepted,
): Promise<Progress> {
  const { head } = worktree;
  const tips = await destinations(worktree);
  const { baseCommit, headCommit } = each.change;
  const ends = [headCommit, head, ...tips.map(({ commit }) => commit)];
  if (ends.every((commit) => commit === baseCommit)) return {};

  const db = await workspace.db.including(progressView);
  const lastOf = ({ type }: { type: string }) =>
    db.get("SELECT max(position) AS last FROM events WHERE type = ?", type);
  const basis = JSON.stringify([head, tips, lastOf(decisionMade), lastOf(revisionProposed)]);
  const sql = "SELECT answer FROM landing_progress WHERE revision = ? AND basis = ?";
  const kept = db.get<{ answer: string }>(sql, each.revision.id, basis);
  if (kept) return JSON.parse(kept.answer);

  const progress = await withHistory(worktree, async (history) => {
    const found = await survey(workspace, { history, head, tips, quick: true }, [each]);
    return {
      landed: await found.landed(each),
      committed: await found.committed(each),
      spent: await unless(NO_HISTORY, found.isSpent(each)),
    };
  });
  // A shallow clone can gain history while no branch moves.
  if (progress.spent === undefined || (await isShallow(worktree))) return progress;
  const row = [each.revision.id, basis, JSON.stringify(progress)];
  await db.transaction(() => db.run("REPLACE INTO landing_progress VALUES (?, ?, ?)", ...row));
  return progress;
}
