import { carryFile } from "../carry.ts";
import { foldersOf } from "../paths.ts";
import { type EntryChange, isSameEntry } from "../raw-diff.ts";
import type { Accepted } from "./accepted.ts";
import type { Sources, Version } from "./sources.ts";

/** Makes revisions one after another on a commit's files, in memory, by the rules of `gate`. */
export async function rebaseOnto({ history, read }: Sources, tip: string | null) {
  const tree: Map<string, Version> = await history.tree(tip);
  /** Listed when a file is first added, since that takes long in a large project. */
  let folders: Set<string> | undefined;

  /** The files as the author had committed them, where this branch continues from there. */
  async function draftsOf({ change: { baseCommit, headCommit } }: Accepted) {
    if (!tip || !headCommit || headCommit === baseCommit) return undefined;
    return (await history.firstAncestor([headCommit], tip)) ? history.tree(headCommit) : undefined;
  }

  async function resultsOf(revision: Accepted) {
    const drafts = await draftsOf(revision);
    const results = new Map<string, Version | null>();
    const conflicts: string[] = [];
    const at = (path: string) => tree.get(path) ?? null;
    const isDraft = (path: string) => drafts && isSameEntry(at(path), drafts.get(path) ?? null);
    for (const { path, oldPath, before, after } of revision.files) {
      const from = oldPath ?? path;
      const isMade = isSameEntry(at(path), after) && (from === path || !at(from));
      const { entry, bytes, clean } =
        isMade || (isDraft(from) && isDraft(path))
          ? { entry: after, bytes: undefined, clean: true }
          : from !== path && at(path)
            ? { entry: null, bytes: undefined, clean: false }
            : await carryFile<Version>([before, after, at(from)], read);
      if (!clean) conflicts.push(path);
      if (from !== path) results.set(from, null);
      // Where only a mode or a name is carried, the bytes are those of one side.
      const side = [after, at(from)].find((each) => each?.oid === entry?.oid);
      results.set(path, entry && { ...(side ?? { bytes }), mode: entry.mode, oid: entry.oid });
    }
    return { results, conflicts };
  }

  /** Git's trees cannot hold a file and a folder of one name. */
  function clashes(path: string, results: Map<string, Version | null>): boolean {
    const stays = (other: string) => tree.has(other) && results.get(other) !== null;
    const isInside = (other: string) => other.startsWith(`${path}/`) && stays(other);
    folders ??= new Set([...tree.keys()].flatMap(foldersOf));
    return foldersOf(path).some(stays) || (folders.has(path) && [...tree.keys()].some(isInside));
  }

  /** Makes the next revision. With conflicts, it changes nothing. */
  return async (revision: Accepted) => {
    const { results, conflicts } = await resultsOf(revision);
    const changes = [...results]
      .map(([path, after]): EntryChange<Version> => {
        return { path, oldPath: null, before: tree.get(path) ?? null, after };
      })
      .filter(({ before, after }) => !isSameEntry(before, after));
    for (const { path, before, after } of changes) {
      if (after && !before && clashes(path, results)) conflicts.push(path);
    }
    if (conflicts.length > 0) return { changes: [], conflicts };
    for (const { path, after } of changes) {
      if (after) tree.set(path, after);
      else tree.delete(path);
      for (const folder of foldersOf(path)) folders?.add(folder);
    }
    return { changes, conflicts };
  };
}
