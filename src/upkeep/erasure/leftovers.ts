import { statSync } from "node:fs";
import { join } from "node:path";
import { filesIn } from "../../base/paths.ts";
import type { Place } from "../../store/workspace/place.ts";

/** Files of a store, other than its ledger and views, that may hold what was erased. */

const TEMPORARY = /\.tmp(-|$)/;
const IN_USE_MS = 60 * 60 * 1000;

export function quarantineFolder({ store }: Place): string {
  return join(store, "quarantine");
}

/** What a backup, a migration or `gate` works in. A stale one was left by a killed process. */
export async function temporaryFiles({ store }: Place) {
  return (await filesIn(store))
    .filter((path) => TEMPORARY.test(path.slice(store.length)))
    .map((path) => {
      const changedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      return { path, isStale: Date.now() - changedAt > IN_USE_MS };
    });
}
