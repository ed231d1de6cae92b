import { carryFile } from "../carry.ts";
import { type Entry, type EntryChange, isSameEntry, withoutRenames } from "../raw-diff.ts";
import type { FileChange } from "../schema.ts";
import type { CommitChange, History, Stretch } from "./history.ts";
import type { ReadVersion, Sources, Version } from "./sources.ts";

/** Each file that a revision changes, with its changes along a stretch, read and ready. */
async function* pastOf(history: History, revisionFiles: readonly FileChange[], stretch: Stretch) {
  const files = withoutRenames(revisionFiles);
  const paths = files.map(({ path }) => path);
  const past = await history.changesTo(paths, stretch);
  for (const file of files) {
    const changes = past.get(file.path) ?? [];
    if (file.before && file.after && changes.length > 1) await history.preload(changes);
    yield { file, changes };
  }
}

/**
 * Whether some commits made a revision's change to every file, and how often it was then undone.
 * In descendants of the commit that it was proposed on, a file that has the change got it from it.
 * Elsewhere a file may have been that way to begin with, so a commit must be seen to make it.
 */
export async function trace(
  { history, read }: Sources,
  files: readonly FileChange[],
  stretch: Stretch,
): Promise<{ made: boolean; undone: number }> {
  const { descendants } = stretch;
  const traces = [];
  for await (const { file, changes } of pastOf(history, files, stretch)) {
    const seen = { made: false, undone: 0 };
    let isIn = false;
    for (const change of changes) {
      const stateOf = async (version: Entry | null) =>
        !file.before && version && descendants ? "made" : stateIn(file, version, read);
      const [before, after] = [await stateOf(change.before), await stateOf(change.after)];
      if (descendants ? [before, after].includes("made") : before === "due" && after === "made") {
        seen.made = isIn = true;
      }
      if (isIn && before !== "due" && after === "due") {
        seen.undone++;
        isIn = false;
      }
    }
    traces.push(seen);
  }
  return {
    made: traces.every(({ made }) => made),
    undone: traces.reduce((most, { undone }) => Math.max(most, undone), 0),
  };
}

/**
 * The commit of a stretch that completed a revision's change, and whether it was then undone.
 * Unlike `trace`, it takes no file for made that another change could have brought.
 */
export async function completion(
  { history, read }: Sources,
  files: readonly FileChange[],
  stretch: Stretch,
): Promise<{ commit: string; undone: boolean } | undefined> {
  let [last, undone]: [CommitChange | undefined, boolean] = [undefined, false];
  for await (const { file, changes } of pastOf(history, files, stretch)) {
    let [made, isIn]: [CommitChange | undefined, boolean] = [undefined, false];
    for (const change of changes) {
      const state = await stateIn(file, change.after, read);
      if (state === "due") isIn = false;
      if (isIn || state !== "made") continue;
      isIn = (await stateIn(file, change.before, read)) !== "made";
      if (isIn) made = change;
    }
    if (!made) return undefined;
    if (!last || made.order > last.order) last = made;
    undone ||= !isIn;
  }
  return last && { commit: last.commit, undone };
}

/** `due` if the change can be made on this version, and `made` if it can only be taken back. */
export async function stateIn(
  file: EntryChange<Version>,
  version: Entry | null,
  read: ReadVersion,
) {
  const applies = async (from: Version | null, to: Version | null) => {
    const { entry, clean } = await carryFile<Version>([from, to, version], read);
    return clean && !isSameEntry(entry, version);
  };
  if (isSameEntry(version, file.after)) return "made";
  if (await applies(file.before, file.after)) return "due";
  return (await applies(file.after, file.before)) ? "made" : "other";
}
