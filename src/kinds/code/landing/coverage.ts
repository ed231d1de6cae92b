import { type EntryChange, isSameEntry } from "../raw-diff.ts";
import type { Accepted } from "./accepted.ts";
import type { Commit, History } from "./history.ts";

const SERIES_COMMITS = 100;

export interface Coverage {
  /** `series`: only together with its neighbours. `merge` and `empty`: it brings nothing itself. */
  by: "revision" | "series" | "merge" | "empty" | null;
  revisions: Accepted[];
}

export type Match = (changes: EntryChange[]) => Promise<Accepted[] | undefined>;

/**
 * Explains the newest commit's files as those of an older commit plus accepted revisions, and then
 * that one's. A commit that another builds on needs its own explanation, even inside a series.
 */
export async function coverCommits(history: History, commits: Commit[], match: Match) {
  const range = new Map(commits.map((commit) => [commit.id, commit]));
  const coverage = new Map<string, Coverage>();
  const builtOn = new Set([commits[0]?.id]);

  for (const commit of commits) {
    if (!builtOn.has(commit.id)) continue;
    const series = await findSeries(history, range, commit, match);
    if (series) {
      const { members, revisions, start } = series;
      const by = members.length > 1 ? "series" : "revision";
      for (const { id } of members) coverage.set(id, { by, revisions });
      if (start) builtOn.add(start);
    } else {
      coverage.set(commit.id, { by: await bringsNothing(history, commit), revisions: [] });
      for (const parent of commit.parents) builtOn.add(parent);
    }
  }
  return coverage;
}

async function bringsNothing(history: History, commit: Commit): Promise<Coverage["by"]> {
  const { id, parents } = commit;
  if (parents.length > 1) return (await history.isPlainMerge(commit)) ? "merge" : null;
  return (await history.changes(parents[0] ?? null, id)).length === 0 ? "empty" : null;
}

/** The fewest commits that end at `end` and together make accepted revisions. */
async function findSeries(history: History, range: Map<string, Commit>, end: Commit, match: Match) {
  const queue = [{ commit: end, later: [] as EntryChange[] }];
  const seen = new Set<string | null>();
  for (const { commit, later } of queue) {
    for (const start of commit.parents.length > 0 ? commit.parents : [null]) {
      if (seen.has(start) || seen.size === SERIES_COMMITS) continue;
      seen.add(start);
      const changes = composed(await history.changes(start, commit.id), later);
      const revisions = await match(changes);
      const members = revisions && (await history.commits(start, end.id));
      // A series that merges in commits from before the range could have thrown their work away.
      if (revisions && members?.every(({ id }) => range.has(id)))
        return { start, members, revisions };
      const parent = start && range.get(start);
      if (parent) queue.push({ commit: parent, later: changes });
    }
  }
  return undefined;
}

function composed(first: EntryChange[], then: EntryChange[]): EntryChange[] {
  const changes = new Map(first.map((change) => [change.path, change]));
  for (const change of then) {
    changes.set(change.path, { ...change, before: (changes.get(change.path) ?? change).before });
  }
  return [...changes.values()].filter(({ before, after }) => !isSameEntry(before, after));
}
