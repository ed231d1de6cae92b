import { hasCode } from "../../../base/errors.ts";
import { memoize } from "../../../base/memoize.ts";
import { DIFF } from "../changes.ts";
import { parseRawDiff } from "../raw-diff.ts";
import { borrowRepository, type Git, run, withEnv, withScratch } from "../scratch.ts";
import type { Worktree } from "../worktree.ts";

export interface Commit {
  id: string;
  parents: string[];
  tree: string;
  subject: string;
}

export type History = ReturnType<typeof historyOf>;

/** Reads commits as they really are: `git replace` cannot dress one up as another. */
export function withHistory<T>(worktree: Worktree, work: (history: History) => Promise<T>) {
  return withScratch(async (scratch) => {
    const repository = await borrowRepository(worktree, scratch);
    return work(historyOf(withEnv(repository, { GIT_NO_REPLACE_OBJECTS: "1" })));
  });
}

function historyOf(repository: Git) {
  const ask = (args: string[], input?: string) =>
    run(repository, args, input).catch((error: unknown) => {
      if (hasCode(error, "GIT_FAILED")) return undefined;
      throw error;
    });

  return {
    /** Git's answer, or nothing when it says no. */
    ask,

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
        return parseRawDiff(
          await run(repository, ["diff-tree", "-r", "--no-commit-id", ...DIFF, ...ends, "--"]),
        );
      },
    ),

    /** Whether a merge is just what git makes of its parents. Git before 2.38 cannot say. */
    async isPlainMerge({ parents, tree }: Commit): Promise<boolean> {
      if (parents.length !== 2) return false;
      return (await ask(["merge-tree", "--write-tree", ...parents]))?.toString().trim() === tree;
    },
  };
}
