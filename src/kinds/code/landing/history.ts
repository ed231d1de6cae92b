import { hasCode } from "../../../base/errors.ts";
import { memoize } from "../../../base/memoize.ts";
import { DIFF } from "../changes.ts";
import { type EntryChange, parseRawDiff } from "../raw-diff.ts";
import { borrowRepository, type Git, run, withEnv, withScratch } from "../scratch.ts";
import { requireHistory } from "../shallow.ts";
import type { Worktree } from "../worktree.ts";
import { blobCache } from "./blob-cache.ts";

/** More paths than this would not fit on every system's command line. */
const NAMED_PATHS = 100;
const DIFF_TREE = ["diff-tree", "-r", "--no-commit-id", ...DIFF];

export interface Commit {
  id: string;
  parents: string[];
  tree: string;
  subject: string;
}

/** The commits that `tip` has and `since` lacks. */
export interface Stretch {
  tip: string;
  since: string | null;
  /** Only those that descend from `since`, merges too. Otherwise all but merges. */
  descendants: boolean;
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
  const ask = (args: string[], input?: string) =>
    run(repository, args, input).catch((error: unknown) => {
      if (hasCode(error, "GIT_FAILED")) return undefined;
      throw error;
    });

  const isAncestor = memoize(
    (older, newer) => `${older} ${newer}`,
    async (older: string, newer: string) =>
      /^[\da-f]+$/.test(older) && Boolean(await ask(["merge-base", "--is-ancestor", older, newer])),
  );

  return {
    /** Git's answer, or nothing when it says no. */
    ask,

    ...blobCache(repository),

    /** The first of the commits that is `tip` or in its history. They may be from any repository. */
    async firstAncestor(commits: (string | null)[], tip: string): Promise<string | null> {
      for (const commit of commits) if (commit && (await isAncestor(commit, tip))) return commit;
      return null;
    },

    /** For each path, its changes along a stretch, oldest first. */
    async changesTo(paths: string[], { tip, since, descendants }: Stretch) {
      const ends = since ? [tip, `^${since}`] : [tip];
      await requireHistory(worktree, ends, "whether an accepted change was undone");
      const which = descendants ? "--ancestry-path" : "--no-merges";
      const order = ["--parents", "--reverse", "--topo-order"];
      const listed = await run(repository, ["rev-list", ...order, which, ...ends, "--"]);
      const commits = (listed.toString().match(/.+/g) ?? []).map((line) => line.split(" "));
      const within = new Set([since, ...commits.map(([id]) => id)]);
      const steps = commits.flatMap(([id, ...parents]) =>
        descendants
          ? parents.filter((each) => within.has(each)).map((each) => `${id} ${each}\n`)
          : `${id}\n`,
      );

      const changes = new Map(paths.map((path) => [path, [] as EntryChange[]]));
      if (steps.length === 0) return changes;
      const canName = paths.length <= NAMED_PATHS && !paths.join().includes("\uFFFD");
      const diff = [...DIFF_TREE, "--root", "--stdin", "--", ...(canName ? paths : [])];
      for (const change of parseRawDiff(await run(repository, diff, steps.join("")))) {
        changes.get(change.path)?.push(change);
      }
      return changes;
    },

    blob: (name: string) => ask(["cat-file", "blob", name]),

    /** Those that `head` has and `base` lacks, each before its parents. */
    async commits(base: string | null, head: string): Promise<Commit[]> {
      const format = ["--topo-order", "--encoding=UTF-8", "--format=%T%x00%P%x00%s"];
      const listed = await run(repository, [
        "rev-list",
        ...format,
        head,
        ...(base ? [`^${base}`] : []),
        "--",
      ]);
      const entries = listed.toString().matchAll(/commit (\w+)\n(\w+)\0([\w ]*)\0([^\n]*)\n/g);
      return [...entries].map(([, id = "", tree = "", parents, subject = ""]) => ({
        id,
        tree,
        parents: parents ? parents.split(" ") : [],
        subject,
      }));
    },

    changes: memoize(
      (parent, commit) => `${parent} ${commit}`,
      async (parent: string | null, commit: string) => {
        const ends = [parent ?? "--root", commit];
        return parseRawDiff(await run(repository, [...DIFF_TREE, ...ends, "--"]));
      },
    ),

    /** Whether a merge is just what git makes of its parents. Git before 2.38 cannot say. */
    async isPlainMerge({ parents, tree }: Commit): Promise<boolean> {
      if (parents.length !== 2) return false;
      return (await ask(["merge-tree", "--write-tree", ...parents]))?.toString().trim() === tree;
    },
  };
}
