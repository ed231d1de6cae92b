import { unless } from "../../../base/errors.ts";
import { findTarget, type Target } from "../../../review/load.ts";
import { isAcceptance, statusOf } from "../../../review/settle.ts";
import type { Call, Workspace } from "../../../store/workspace/workspace.ts";
import { leftOtherwise } from "../raw-diff.ts";
import type { CodeChange } from "../schema.ts";
import { findWorktree, type Worktree } from "../worktree.ts";
import { acceptedFinder } from "./accepted.ts";
import { type Edits, keys, readEdits } from "./accepted-view.ts";
import { NO_HISTORY, withHistory } from "./history.ts";
import { sourcesOf } from "./sources.ts";
import { trace } from "./trace.ts";

/** The accepted revisions of the same proposal, or of the same change, that have not landed. */
export async function overruledBy({ workspace, cwd }: Call, rejectedId: string) {
  const { ledger } = workspace;
  const target = await findTarget(workspace, rejectedId);
  const rejected = await readEdits(ledger, target.revision);
  const landed = async (edits: Edits) => {
    const worktree = await findWorktree(cwd);
    return hasLanded(workspace, worktree, edits, rejected?.change, worktree.head);
  };
  const overruled = [];
  for (const { revision } of await acceptedLike(workspace, target)) {
    const edits = await readEdits(ledger, revision);
    if (!edits || !(await unless(NO_HISTORY, landed(edits)))) overruled.push(revision.id);
  }
  return overruled;
}

/** The other accepted revisions of the same proposal, or of the same change. */
export async function acceptedLike(workspace: Workspace, { review, revision }: Target) {
  const edits = await readEdits(workspace.ledger, revision);
  const results = edits?.files.slice(0, 1).map(({ path, after }) => keys.result(path, after)) ?? [];
  const find = acceptedFinder(workspace);
  const copies = edits
    ? (await find([keys.sameEdits(edits.editsId), ...results])).filter(
        (each) => each.review.id !== review.id && isCopyOf(each, edits),
      )
    : [];
  const rounds = review.revisions
    .filter((each) => each !== revision && isAcceptance(statusOf(review, each)))
    .map((each) => ({ review, revision: each }));
  return [...copies, ...rounds];
}

/** A copy made on a later commit has only some of the edits, but leaves its files the same. */
export function isCopyOf(accepted: Edits, rejected: Edits): boolean {
  if (accepted.editsId === rejected.editsId) return true;
  return leftOtherwise(rejected.files, accepted.files).length === 0;
}

/** What its author had committed before the review has landed only once other work starts from it. */
export function hasLanded(
  workspace: Workspace,
  worktree: Worktree,
  { change, files }: Edits,
  rejected: CodeChange | undefined,
  head?: string | null,
): Promise<boolean> {
  return withHistory(worktree, async (history) => {
    const sources = sourcesOf(workspace, history);
    const isMadeAt = async (tip?: string | null) => {
      if (!tip || !(await history.firstAncestor([tip], tip))) return false;
      const since = await history.firstAncestor([change.baseCommit], tip);
      return (await trace(sources, files, { tip, since, descendants: since !== null })).made;
    };
    if (await isMadeAt(rejected?.baseCommit)) return true;
    if (await isMadeAt(change.headCommit)) return false;
    return (await isMadeAt(rejected?.headCommit)) || isMadeAt(head);
  });
}
