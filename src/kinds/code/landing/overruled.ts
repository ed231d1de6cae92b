import { unless } from "../../../base/errors.ts";
import { findTarget } from "../../../review/load.ts";
import { isAcceptance, statusOf } from "../../../review/settle.ts";
import type { Ledger } from "../../../store/ledger/ledger.ts";
import type { Call } from "../../../store/workspace/operation.ts";
import type { CodeChange } from "../schema.ts";
import { findWorktree } from "../worktree.ts";
import { type Accepted, acceptedFinder } from "./accepted.ts";
import { keys, readEdits } from "./accepted-view.ts";
import { type History, withHistory } from "./history.ts";
import { trace } from "./trace.ts";

/** Without the repository or its history, nothing is known to have landed. */
const NO_HISTORY = ["NOT_A_REPOSITORY", "SHALLOW_CLONE", "GIT_FAILED", "GIT_MISSING"];

/** The accepted revisions of the same proposal, or with the same edits, that have not landed. */
export async function overruledBy({ workspace, cwd }: Call, rejectedId: string) {
  const { ledger } = workspace;
  const { review, revision } = await findTarget(workspace, rejectedId);
  const rejected = await readEdits(ledger, revision);
  const find = await acceptedFinder(workspace);
  const accepted = new Map<string, Pick<Accepted, "change" | "files"> | undefined>();
  for (const copy of rejected ? await find([keys.sameEdits(rejected.editsId)]) : []) {
    accepted.set(copy.revision.id, copy);
  }
  for (const round of review.revisions.filter((each) => isAcceptance(statusOf(review, each)))) {
    accepted.set(round.id, await readEdits(ledger, round));
  }
  accepted.delete(rejectedId);

  const landed = async (edits: Pick<Accepted, "change" | "files">) => {
    const worktree = await findWorktree(cwd);
    return withHistory(worktree, (history) =>
      hasLanded({ ledger, history }, edits, rejected?.change, worktree.head),
    );
  };
  const overruled = [];
  for (const [id, edits] of accepted) {
    if (!edits || !(await unless(NO_HISTORY, landed(edits)))) overruled.push(id);
  }
  return overruled;
}

/** What its author had committed before the review has landed only once other work starts from it. */
async function hasLanded(
  sources: { ledger: Ledger; history: History },
  { change, files }: Pick<Accepted, "change" | "files">,
  rejected: CodeChange | undefined,
  head: string | null,
): Promise<boolean> {
  const { history } = sources;
  const isMadeAt = async (tip?: string | null) => {
    if (!tip || !(await history.firstAncestor([tip], tip))) return false;
    const since = await history.firstAncestor([change.baseCommit], tip);
    return (await trace(sources, files, { tip, since, descendants: since !== null })).made;
  };
  if (await isMadeAt(rejected?.baseCommit)) return true;
  if (await isMadeAt(change.headCommit)) return false;
  return (await isMadeAt(rejected?.headCommit)) || isMadeAt(head);
}
