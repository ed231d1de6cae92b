import { unless } from "../../../base/errors.ts";
import { findTarget } from "../../../review/load.ts";
import { isAcceptance, statusOf } from "../../../review/settle.ts";
import type { Ledger } from "../../../store/ledger/ledger.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { isSameEntry } from "../raw-diff.ts";
import type { CodeChange, FileChange } from "../schema.ts";
import { findWorktree } from "../worktree.ts";
import { type Accepted, acceptedFinder, type FindAccepted } from "./accepted.ts";
import { keys, readEdits } from "./accepted-view.ts";
import { type History, NO_HISTORY, withHistory } from "./history.ts";
import { trace } from "./trace.ts";

/** The accepted revisions of the same proposal, or of the same change, that have not landed. */
export async function overruledBy({ workspace, cwd }: Call, rejectedId: string) {
  const { ledger } = workspace;
  const { review, revision } = await findTarget(workspace, rejectedId);
  const rejected = await readEdits(ledger, revision);
  const find = await acceptedFinder(workspace);
  const accepted = new Map<string, Pick<Accepted, "change" | "files"> | undefined>();
  for (const copy of rejected ? await findCopies(find, rejected) : []) {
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

/** A copy made on a later commit has only some of the edits, but leaves its files the same. */
async function findCopies(
  find: FindAccepted,
  { files, editsId }: Pick<Accepted, "files" | "editsId">,
) {
  const results = files.map(({ path, after }) => keys.result(path, after));
  const found = await find([keys.sameEdits(editsId), ...results.slice(0, 1)]);
  return found.filter((each) => {
    const own = new Map(each.files.map(({ path, after }) => [path, after]));
    const isSame = ({ path, after }: FileChange) =>
      own.has(path) && isSameEntry(own.get(path) ?? null, after);
    return each.editsId === editsId || files.every(isSame);
  });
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
