import { draftsOf, SERIES_COMMITS } from "../drafts.ts";
import { type EntryChange, isSameEntry, withoutRenames } from "../raw-diff.ts";
import type { Commit } from "../trees.ts";
import type { Accepted } from "./accepted.ts";
import type { History } from "./history.ts";

export interface Coverage {
  /** `series`: only together with its neighbours. `merge` and `empty`: it brings nothing itself. */
  by: "revision" | "series" | "merge" | "empty" | null;
  revisions: Accepted[];
  /** Files in which it makes a change that its series takes back, and that no review showed. */
  unseen?: string[];
}

export interface Matcher {
  candidates(parent: string | null, commit: string): Promise<Accepted[]>;
  /** The candidates that make the changes from `start` to `end`. */
  match(span: Span, candidates: Accepted[]): Promise<Accepted[] | undefined>;
  /** What the reviews behind the series that ends at `end` have shown. */
  linesShown(revisions: Accepted[], end: string): Promise<Set<string>>;
}

interface Span {
  start: string | null;
  end: string;
  changes: EntryChange[];
  /** `start` may have some of a revision's edits already. */
  allowPart: boolean;
}

interface Series extends Span {
  members: Commit[];
  revisions: Accepted[];
}

/**
 * Explains the newest commit's files as those of an older commit plus accepted revisions, and then
 * that one's. A commit that another builds on needs its own explanation, even inside a series.
 */
export async function coverCommits(history: History, commits: Commit[], matcher: Matcher) {
  const range = new Map(commits.map((commit) => [commit.id, commit]));
  const coverage = new Map<string, Coverage>();
  const builtOn = new Set([commits[0]?.id]);

  async function coverMember(member: Commit, series: Series): Promise<Coverage> {
    const { members, revisions } = series;
    if (members.length === 1) return { by: "revision", revisions };
    const unseen = [
      ...(await unlistedFiles(history, member, series)),
      ...(await unlistedDrafts(member, series)),
    ];
    if (unseen.length === 0) return { by: "series", revisions };
    const own = await findSeries(history, range, member, matcher);
    return own?.members.length === 1
      ? { by: "revision", revisions: own.revisions }
      : { by: null, revisions: [], unseen };
  }

  async function unlistedDrafts(member: Commit, { end, changes, revisions }: Series) {
    const drafts = await draftsOf(history, member, changes);
    const shown = drafts.length > 0 ? await matcher.linesShown(revisions, end) : undefined;
    return new Set(drafts.filter(({ text }) => !shown?.has(text)).map(({ path }) => path));
  }

  for (const commit of commits) {
    if (!builtOn.has(commit.id)) continue;
    const series = await findSeries(history, range, commit, matcher);
    if (series) {
      for (const member of series.members)
        coverage.set(member.id, await coverMember(member, series));
      if (series.start) builtOn.add(series.start);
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

const parentsOf = ({ parents }: Commit) => (parents.length > 0 ? parents : [null]);

/**
 * The fewest commits that end at `end` and together make accepted revisions. Commits that only
 * finish one are the last resort, since those before them, which began it, would be left out.
 */
async function findSeries(
  history: History,
  range: Map<string, Commit>,
  end: Commit,
  matcher: Matcher,
) {
  const queue = [{ commit: end, later: [] as EntryChange[], found: [] as Accepted[] }];
  const seen = new Set<string | null>();
  let finishing: Series | undefined;
  for (const { commit, later, found } of queue) {
    for (const start of parentsOf(commit)) {
      if (seen.has(start) || seen.size === SERIES_COMMITS) continue;
      seen.add(start);
      const changes = composed(await history.changes(start, commit.id), later);
      const candidates = [...new Set([...found, ...(await matcher.candidates(start, commit.id))])];
      const seriesOf = async (allowPart: boolean) => {
        const span = { start, end: end.id, changes, allowPart };
        const revisions = await matcher.match(span, candidates);
        const members = revisions && (await history.commits(start, end.id));
        // A series that merges in commits from before the range could have thrown their work away.
        return members?.every(({ id }) => range.has(id)) && revisions
          ? { ...span, members, revisions }
          : undefined;
      };
      const whole = await seriesOf(false);
      if (whole) return whole;
      finishing ??= await seriesOf(true);
      const parent = start && range.get(start);
      if (parent) queue.push({ commit: parent, later: changes, found: candidates });
    }
  }
  return finishing;
}

/** The files outside a series' revisions that a member leaves other than the series found them. */
async function unlistedFiles(history: History, member: Commit, { start, revisions }: Series) {
  const pathsOf = (changes: EntryChange[]) => new Set(changes.map(({ path }) => path));
  const shown = pathsOf(revisions.flatMap(({ files }) => withoutRenames(files)));
  let paths: string[] | undefined;
  for (const other of [...parentsOf(member), start]) {
    const differing = pathsOf(await history.changes(other, member.id));
    paths = (paths ?? [...differing]).filter((path) => differing.has(path) && !shown.has(path));
    if (paths.length === 0) break;
  }
  return paths ?? [];
}

export function composed(first: EntryChange[], then: EntryChange[]): EntryChange[] {
  const changes = new Map(first.map((change) => [change.path, change]));
  for (const change of then) {
    changes.set(change.path, { ...change, before: (changes.get(change.path) ?? change).before });
  }
  return [...changes.values()].filter(({ before, after }) => !isSameEntry(before, after));
}
