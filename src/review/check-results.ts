import { eventsOf } from "../store/views/events.ts";
import type { EventOf } from "../store/workspace/feature.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import { checkRecorded, type Revision } from "./events.ts";
import { unreplaced } from "./settle.ts";

type Check = EventOf<typeof checkRecorded>;
type Store = Pick<Workspace, "db" | "ledger">;

/**
 * Whether each name has passed: none of its runs that count has failed, unless another that counts
 * came after it. Order is what each run says that it follows, never a time or an arrival.
 */
export async function checkResults(
  store: Store,
  revision: Revision,
  counts = async (_: Check) => true,
): Promise<Map<string, boolean>> {
  const results = new Map<string, boolean>();
  for (const [name, runs] of await runsByName(store, revision)) {
    const verdicts = await Promise.all(runs.map(counts));
    const counted = runs.filter((_, index) => verdicts[index]);
    const follows = new Map(runs.map((run) => [run.id, followedBy(run)]));
    const earlier = new Set(counted.flatMap(followedBy));
    for (const id of earlier) for (const next of follows.get(id) ?? []) earlier.add(next);
    const hasFailed = counted.some(({ id, payload }) => payload.exitCode !== 0 && !earlier.has(id));
    if (counted.length > 0) results.set(name, !hasFailed);
  }
  return results;
}

/** The ids that a new run of this name follows. */
export async function lastRuns(store: Store, revision: Revision, name: string): Promise<string[]> {
  const runs = (await runsByName(store, revision)).get(name) ?? [];
  return unreplaced(runs, followedBy).map(({ id }) => id);
}

const followedBy = ({ payload }: Check) => payload.follows ?? [];

async function runsByName({ db, ledger }: Store, revision: Revision) {
  const runs = new Map<string, Check[]>();
  for (const run of eventsOf(db, revision.subject, checkRecorded)) {
    if (run.payload.revision !== revision.id) continue;
    const name = await ledger.text(run.payload.name);
    runs.set(name, [...(runs.get(name) ?? []), run]);
  }
  return runs;
}
