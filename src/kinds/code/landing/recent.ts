import { unless } from "../../../base/errors.ts";
import { type Graph, groupByPath, type History, stepsAlong } from "./history.ts";

/** The files of so many changes are read at once; more would take too much memory. */
const PRELOADED_CHANGES = 500;

const QUICK_LOOK = { commits: 1000, changesAtEachEnd: 50 };

/**
 * The same history at a bounded cost, for what is only shown. With no commit to start from, it has
 * the latest ones, read once for all `paths`. Of a file's changes, it has the first and the last.
 */
export function quickLookAt(history: History, paths: string[]): History {
  const { commits: most, changesAtEachEnd: kept } = QUICK_LOOK;
  return {
    ...history,
    async changesTo(some, stretch) {
      const found = await (stretch.descendants
        ? history.changesTo(some, stretch)
        : history.changesTo(paths, { ...stretch, most }));
      const atEnds = (_: unknown, index: number, all: unknown[]) =>
        index < kept || index >= all.length - kept;
      return new Map(some.map((path) => [path, found.get(path)?.filter(atEnds) ?? []]));
    },
  };
}

/**
 * The same history, with all that lies between `starts` and `tips` read once. Questions about those
 * commits and `paths` then start no git, however many revisions ask.
 */
export async function withRecentCommits(
  history: History,
  { starts, tips, paths }: { starts: string[]; tips: string[]; paths: string[] },
): Promise<History> {
  const asked = starts.filter((id) => /^[\da-f]+$/.test(id)).map((id) => `${id}\n`);
  const found = await history.ask(
    ["rev-list", "--no-walk", "--ignore-missing", "--stdin"],
    asked.join(""),
  );
  const known = found?.toString().match(/\w+/g) ?? [];
  const shared = await history.ask(["merge-base", "--octopus", ...tips, ...known]);
  const floor = shared?.toString().trim();
  const graph = found && floor && (await unless(["SHALLOW_CLONE"], history.graph(tips, floor)));
  if (!graph) return history;

  const steps = [...graph].flatMap(([id, parents]) =>
    parents.length > 0 ? parents.map((parent) => [id, parent]) : [[id]],
  );
  const diffs = await history.diffSteps(steps, paths);
  const diffOf = new Map(steps.map((step, index) => [step.join(), diffs[index] ?? []]));
  const wanted = [...groupByPath(paths, diffs).values()].flat();
  if (wanted.length <= PRELOADED_CHANGES) await history.preload(wanted);

  const isRead = (commit: string | null): commit is string =>
    commit !== null && (commit === floor || graph.has(commit));
  return {
    ...history,
    async firstAncestor(commits, tip) {
      if (!isRead(tip)) return history.firstAncestor(commits, tip);
      const reached = ancestorsOf(graph, tip).add(floor);
      return commits.find((commit) => commit && reached.has(commit)) ?? null;
    },
    async changesTo(some, stretch) {
      const { tip, since } = stretch;
      if (!isRead(tip) || !isRead(since)) return history.changesTo(some, stretch);
      const [within, before] = [ancestorsOf(graph, tip), ancestorsOf(graph, since)];
      const commits = new Map([...graph].filter(([id]) => within.has(id) && !before.has(id)));
      const along = stepsAlong(commits, stretch).map((step) => diffOf.get(step.join()) ?? []);
      return groupByPath(some, along);
    },
  };
}

function ancestorsOf(graph: Graph, tip: string): Set<string> {
  const reached = new Set([tip]);
  for (const id of reached) for (const parent of graph.get(id) ?? []) reached.add(parent);
  return reached;
}
