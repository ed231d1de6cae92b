import { memoize } from "../../../base/memoize.ts";
import { loadReview } from "../../../review/load.ts";
import type { Landed } from "../../../store/workspace/landing-status.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { defaultBranch } from "../bases.ts";
import { withoutRenames } from "../raw-diff.ts";
import type { Worktree } from "../worktree.ts";
import { type Accepted, oldestFirst } from "./accepted.ts";
import { readEdits } from "./accepted-view.ts";
import { candidatesFor } from "./candidates.ts";
import type { History, Stretch } from "./history.ts";
import { matchRevisions } from "./match.ts";
import { quickLookAt, withRecentCommits } from "./recent.ts";
import { type Sources, sourcesOf } from "./sources.ts";
import { isSpent } from "./spent.ts";
import { completion, stateIn } from "./trace.ts";

export interface Tip {
  branch: string;
  commit: string;
}

/** Where work is bound: the default branch, here and on its remotes, or else the current one. */
export async function destinations(worktree: Worktree): Promise<Tip[]> {
  const { branch, head } = worktree;
  const { tips } = await defaultBranch(worktree);
  if (tips.length === 0) return head ? [{ branch: branch ?? "HEAD", commit: head }] : [];
  return tips.map(({ ref, commit }) => ({ branch: ref.replace(/^refs\/\w+\//, ""), commit }));
}

/** A proposal's latest revision with its edits, whether or not it is accepted. */
export async function readProposal(
  { db, ledger }: Workspace,
  proposalId: string,
): Promise<Accepted | undefined> {
  const review = loadReview(db, proposalId);
  const edits = review && (await readEdits(ledger, review.latest));
  return edits && { review, revision: review.latest, ...edits };
}

export type Survey = Awaited<ReturnType<typeof survey>>;

export interface Place {
  history: History;
  head: string | null;
  tips: Tip[];
  /** The answers are only shown, so they may miss what lies deep in history. */
  quick?: boolean;
}

/** Judges by content where some revisions stand on the destinations, and on the current branch. */
export async function survey(
  workspace: Workspace,
  { history: whole, head, tips, quick }: Place,
  revisions: Accepted[],
) {
  const targets = tips.map(({ commit }) => commit);
  const starts = revisions.flatMap(({ change }) =>
    [change.headCommit, change.baseCommit, change.forkCommit].flatMap((each) => each ?? []),
  );
  const changed = revisions.flatMap(({ files }) => withoutRenames(files));
  const paths = [...new Set(changed.map(({ path }) => path))];
  const recent = await withRecentCommits(whole, {
    starts: [...new Set(starts)],
    tips: [...new Set([...targets, ...(head ? [head] : [])])],
    paths,
  });
  const history = quick ? quickLookAt(recent, paths) : recent;
  const sources = sourcesOf(workspace, history);
  const completedAt = memoize(
    ({ revision }, tip) => `${revision.id} ${tip}`,
    (each: Accepted, tip: string) => findCompletion(sources, each, tip),
  );

  return {
    sources,
    isSpent: async (each: Accepted) => head !== null && isSpent(sources, each, head, targets),

    /** The commit that brought it to the current branch, unless it was undone there. */
    async committed(each: Accepted): Promise<string | undefined> {
      const found = head ? await completedAt(each, head) : undefined;
      return found?.undone ? undefined : found?.commit;
    },

    /** Whether a destination has its base and the current branch does not. */
    async isAhead({ change: { baseCommit } }: Accepted): Promise<boolean> {
      if (head && (await history.firstAncestor([baseCommit], head))) return false;
      for (const tip of targets) if (await history.firstAncestor([baseCommit], tip)) return true;
      return false;
    },

    async wasEverMade(each: Accepted): Promise<boolean> {
      for (const tip of [head, ...targets]) if (tip && (await completedAt(each, tip))) return true;
      return false;
    },

    async landed(each: Accepted): Promise<Landed | undefined> {
      for (const { branch, commit: tip } of tips) {
        const found = await completedAt(each, tip);
        // What was undone may have been an earlier acceptance of the same edits.
        if (found && (!found.undone || (await isSpent(sources, each, tip, []))))
          return { branch, ...found };
      }
      return undefined;
    },
  };
}

async function findCompletion(sources: Sources, each: Accepted, tip: string) {
  const { baseCommit, forkCommit = null } = each.change;
  const since = await sources.history.firstAncestor([baseCommit, forkCommit], tip);
  const stretch = { tip, since, descendants: since !== null };
  return (await completion(sources, each.files, stretch)) ?? findSquash(sources, each, stretch);
}

/** A squash with a revision that wrote over it leaves none of its lines, but `gate` explains it. */
async function findSquash(sources: Sources, each: Accepted, stretch: Stretch) {
  const { history, read } = sources;
  const files = withoutRenames(each.files);
  const past = await history.changesTo(
    files.map(({ path }) => path),
    stretch,
  );
  const commitsOf = [...past.values()].map(
    (changes) => new Set(changes.map(({ commit }) => commit)),
  );
  const tried = new Set<string>();
  for (const file of files) {
    const suspects = (past.get(file.path) ?? []).filter(({ commit }) =>
      commitsOf.every((commits) => commits.has(commit)),
    );
    if (file.before && file.after) await history.preload(suspects);
    for (const { commit, before, after } of suspects) {
      if (tried.has(commit) || (await stateIn(file, after, read)) !== "other") continue;
      if ((await stateIn(file, before, read)) !== "due") continue;
      tried.add(commit);
      const parent = `${commit}~`;
      const candidates = (await candidatesFor(sources, parent, commit)).sort(oldestFirst);
      const changes = await history.changes(parent, commit);
      const used = await matchRevisions(
        sources,
        candidates,
        { changes, allowPart: true },
        async () => true,
      );
      if (used?.some(({ revision }) => revision.id === each.revision.id))
        return { commit, undone: false };
    }
  }
  return undefined;
}
