import { fail } from "../../base/errors.ts";
import { isFinished } from "../../review/settle.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import type { Accepted } from "./landing/accepted.ts";
import type { History } from "./landing/history.ts";
import { destinations, readProposal, survey } from "./landing/landed.ts";
import { matchRevisions } from "./landing/match.ts";
import { type EntryChange, withoutRenames } from "./raw-diff.ts";
import type { Worktree } from "./worktree.ts";

const MOST_COMMITS = 100;

export interface StackedCommit {
  id: string;
  parent: string;
  title: string;
  description: string;
  changes: EntryChange[];
  /** The earlier proposal that it belongs to. */
  continues?: Accepted;
  /** That proposal's latest revision still stands for it. */
  isSame?: boolean;
}

interface Branch {
  worktree: Worktree;
  history: History;
  base: string;
  head: string;
}

/** Pairs a branch's commits with the proposals that it had before it was amended or rebased. */
export async function planStack(workspace: Workspace, branch: Branch, earlierIds: string[]) {
  const { ledger } = workspace;
  const { worktree, history, base } = branch;
  const commits = await readCommits(branch);
  const read = await Promise.all(earlierIds.map((id) => readProposal(workspace, id)));
  const earlier = read.filter((each) => each !== undefined);
  const tips = await destinations(worktree);
  const found = await survey(workspace, { history, head: base, tips }, earlier);

  const below: string[] = [];
  const landed = new Set<Accepted>();
  const free = new Set<Accepted>();
  for (const each of earlier) {
    const landing = await found.landed(each);
    if (landing) landed.add(each);
    if (landing?.undone || each.review.status === "withdrawn") continue;
    if (!(await found.committed(each))) free.add(each);
    else if (!landing) below.push(each.review.id);
  }

  async function pair(fits: (commit: StackedCommit, each: Accepted) => Promise<unknown>) {
    for (const commit of commits) {
      for (const each of free) {
        if (commit.continues || !(await fits(commit, each))) continue;
        commit.continues = each;
        free.delete(each);
      }
    }
  }
  const textOf = async ({ revision }: Accepted, field: "title" | "description") =>
    (await ledger.text(revision.payload[field])) ?? "";

  await pair(({ changes }, each) =>
    matchRevisions(found.sources, [each], { changes, allowPart: false }, async () => true),
  );
  for (const commit of commits) {
    const { continues, title, description } = commit;
    if (!continues) continue;
    commit.isSame =
      isFinished(continues.review.status) ||
      (title === (await textOf(continues, "title")) &&
        (!description || description === (await textOf(continues, "description"))));
  }
  // Another change to what has landed is new work.
  for (const each of landed) free.delete(each);
  await pair(async ({ title }, each) => title === (await textOf(each, "title")));
  await pair(async ({ changes }, { files }) => sharesMostFiles(changes, withoutRenames(files)));
  return { below, commits, dropped: [...free] };
}

function sharesMostFiles(one: EntryChange[], other: EntryChange[]): boolean {
  const paths = new Set(one.map(({ path }) => path));
  const shared = other.filter(({ path }) => paths.has(path)).length;
  return shared * 2 >= Math.max(one.length, other.length);
}

/** Oldest first, without those that change nothing. */
async function readCommits({ history, base, head }: Branch): Promise<StackedCommit[]> {
  const listed = (await history.commits(base, head)).toReversed();
  if (listed.length > MOST_COMMITS) {
    fail(
      "LIMIT_EXCEEDED",
      `The branch has ${listed.length} commits, and a stack holds up to ${MOST_COMMITS}.`,
      "Name where the stack starts with --base <ref>.",
    );
  }
  const commits: StackedCommit[] = [];
  for (const { id, parents, subject: title, body: description } of listed) {
    const [parent, merged] = parents;
    if (!parent || merged) {
      fail(
        "INVALID_INPUT",
        `A stack is a straight line of commits, and ${id.slice(0, 7)} has ${parents.length} parents.`,
        "Rebase the branch, or propose it whole without --stack.",
      );
    }
    const changes = await history.changes(parent, id);
    if (changes.length > 0) commits.push({ id, parent, title, description, changes });
  }
  if (commits.length > 0) return commits;
  return fail("NOTHING_TO_PROPOSE", "The branch's commits change nothing.", "Commit a change.");
}
