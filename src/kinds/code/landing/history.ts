import { unless } from "../../../base/errors.ts";
import { memoize } from "../../../base/memoize.ts";
import { pathspecs } from "../paths.ts";
import { type EntryChange, parseRawDiff } from "../raw-diff.ts";
import { borrowRepository, type Git, run, withEnv, withScratch } from "../scratch.ts";
import { requireHistory } from "../shallow.ts";
import { type Commit, changesBetween, DIFF, filesAt, listCommits } from "../trees.ts";
import type { Worktree } from "../worktree.ts";
import { blobCache } from "./blob-cache.ts";

/** Without the repository or its history, nothing is known to have landed. */
export const NO_HISTORY = ["NOT_A_REPOSITORY", "SHALLOW_CLONE", "GIT_FAILED", "GIT_MISSING"];

/** The commits that `tip` has and `since` lacks. */
export interface Stretch {
  tip: string;
  since: string | null;
  /** Only those that descend from `since`, merges too. Otherwise all but merges. */
  descendants: boolean;
  /** Only so many of the latest. */
  most?: number;
}

/** Each commit's parents. */
export type Graph = Map<string, string[]>;

/** A commit, and the parent that it is compared with unless it has none. */
type Step = string[];

export interface CommitChange extends EntryChange {
  commit: string;
  /** Higher for a later commit. */
  order: number;
}

export type History = ReturnType<typeof historyOf>;

/** Reads commits as they really are: `git replace` cannot dress one up as another. */
export function withHistory<T>(worktree: Worktree, work: (history: History) => Promise<T>) {
  return withScratch(async (scratch) => {
    const repository = await borrowRepository(worktree, scratch);
    return work(historyOf(worktree, repository));
  });
}

export function historyOf(worktree: Worktree, borrowed: Git) {
  const repository = withEnv(borrowed, { GIT_NO_REPLACE_OBJECTS: "1" });
  const keyOf = (...args: unknown[]) => JSON.stringify(args);
  const ask = memoize(keyOf, (args: string[], input?: string) =>
    unless(["GIT_FAILED"], run(repository, args, input)),
  );

  const isAncestor = async (older: string, newer: string) =>
    /^[\da-f]+$/.test(older) && Boolean(await ask(["merge-base", "--is-ancestor", older, newer]));

  /** The commits that `tips` have and `since` lacks, each after its parents. */
  async function readGraph(tips: string[], since: string | null, most?: number): Promise<Graph> {
    const limit = most ? [`--max-count=${most}`] : [];
    const ends = [...limit, ...tips, ...(since ? [`^${since}`] : [])];
    await requireHistory(worktree, ends, "whether an accepted change was made or undone");
    // To sort by topology, git would first walk all of history.
    const order = ["--parents", "--reverse", ...(most ? [] : ["--topo-order"])];
    const listed = await run(repository, ["rev-list", ...order, ...ends, "--"]);
    const lines = (listed.toString().match(/.+/g) ?? []).map((line) => line.split(" "));
    return new Map(lines.map(([id = "", ...parents]) => [id, parents]));
  }

  /** What each step changes, in at least these paths. */
  async function readSteps(steps: Step[], paths: string[]): Promise<CommitChange[][]> {
    if (steps.length === 0) return [];
    const diff = ["diff-tree", "-r", ...DIFF, "--always", "--root", "--stdin", "--"];
    const asked = steps.map((step) => `${step.join(" ")}\n`).join("");
    const output = await run(repository, [...diff, ...pathspecs(paths)], asked);
    const answers = output.toString("latin1").matchAll(/(\w+)\0((?::[^\0]*\0[^\0]*\0)*)/g);
    return [...answers].map(([, commit = "", raw = ""], order) =>
      parseRawDiff(Buffer.from(raw, "latin1")).map((change) => ({ ...change, commit, order })),
    );
  }

  const [graph, diffSteps] = [memoize(keyOf, readGraph), memoize(keyOf, readSteps)];

  return {
    worktree,

    /** Git's answer, or nothing when it says no. */
    ask,

    ...blobCache(repository),

    /** The first of the commits that is `tip` or in its history. They may be from any repository. */
    async firstAncestor(commits: (string | null)[], tip: string): Promise<string | null> {
      for (const commit of commits) if (commit && (await isAncestor(commit, tip))) return commit;
      return null;
    },

    graph,
    diffSteps,

    /** For each path, its changes along a stretch, oldest first. */
    async changesTo(paths: string[], stretch: Stretch) {
      const commits = await graph([stretch.tip], stretch.since, stretch.most);
      return groupByPath(paths, await diffSteps(stepsAlong(commits, stretch), paths));
    },

    tree: (commit: string | null) => filesAt(repository, commit),

    blob: (name: string) => ask(["cat-file", "blob", name]),

    commits: (base: string | null, head: string) => listCommits(repository, base, head),

    changes: memoize(keyOf, (parent: string | null, commit: string) =>
      changesBetween(repository, parent, commit),
    ),

    /** Whether a merge is just what git makes of its parents. Git before 2.38 cannot say. */
    async isPlainMerge({ parents, tree }: Commit): Promise<boolean> {
      if (parents.length !== 2) return false;
      return (await ask(["merge-tree", "--write-tree", ...parents]))?.toString().trim() === tree;
    },
  };
}

/** The steps of a stretch, given the commits that its `tip` has and its `since` lacks. */
export function stepsAlong(commits: Graph, { since, descendants }: Stretch): Step[] {
  const reached = new Set([since]);
  return [...commits].flatMap(([id, parents]) => {
    if (!descendants) return parents.length > 1 ? [] : [[id, ...parents]];
    const steps = parents.filter((parent) => reached.has(parent)).map((parent) => [id, parent]);
    if (steps.length > 0) reached.add(id);
    return steps;
  });
}

export function groupByPath(paths: string[], steps: CommitChange[][]) {
  const changes = new Map(paths.map((path) => [path, [] as CommitChange[]]));
  for (const change of steps.flat()) changes.get(change.path)?.push(change);
  return changes;
}
