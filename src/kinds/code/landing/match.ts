import { carryFile } from "../carry.ts";
import { type EntryChange, isSameEntry } from "../raw-diff.ts";
import type { Accepted } from "./accepted.ts";
import type { History } from "./history.ts";
import type { ReadVersion, Sources, Version } from "./sources.ts";

/** How many revisions are tried in the search for those that one commit squashes. */
const COMBINED_TRIES = 200;

type Tree = ReadonlyMap<string, Version | null>;

/**
 * The revisions that count and, made one after another, give exactly these changes. The search may
 * miss a combination; what it finds is always checked against every byte of the result.
 */
export async function matchRevisions(
  { history, read }: Sources,
  accepted: readonly Accepted[],
  { changes, allowPart }: { changes: readonly EntryChange[]; allowPart: boolean },
  counts: (used: Accepted) => Promise<boolean>,
): Promise<Accepted[] | undefined> {
  const start: Tree = new Map(changes.map(({ path, before }) => [path, before]));
  const candidates = accepted.filter(({ files }) =>
    files.every(({ path, oldPath }) => start.has(path) && start.has(oldPath ?? path)),
  );
  if (changes.length === 0 || !(await couldMake(history, candidates, changes))) return undefined;

  const isResult = (tree: Tree) =>
    changes.every(({ path, after }) => isSameEntry(tree.get(path) ?? null, after));

  for (const candidate of candidates.toReversed()) {
    const tree = await applied(start, candidate, read, allowPart);
    if (tree && isResult(tree) && (await counts(candidate))) return [candidate];
  }

  let tries = candidates.length + COMBINED_TRIES;
  async function combine(tree: Tree, rest: Accepted[]): Promise<Accepted[] | undefined> {
    if (isResult(tree)) return [];
    // One that does not apply yet may follow a later one, as a clock can step back.
    const waiting: Accepted[] = [];
    for (const [index, candidate] of rest.entries()) {
      if (tries-- <= 0) break;
      const next = await applied(tree, candidate, read, allowPart);
      if (!next) waiting.push(candidate);
      const later = next && (await combine(next, [...rest.slice(index + 1), ...waiting]));
      if (later && (await counts(candidate))) return [candidate, ...later];
    }
    return undefined;
  }
  return candidates.length > 1 ? combine(start, candidates) : undefined;
}

/** A quick test that spares most searches: each path and each new or lost line is some revision's. */
async function couldMake(history: History, accepted: Accepted[], changes: readonly EntryChange[]) {
  const files = accepted.flatMap((each) => each.files);
  const touched = new Set(files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]));
  if (touched.size < changes.length) return false;

  // The lines that a revision lists are not all that it brings to a binary or renamed file.
  const unlisted = new Set(
    files.flatMap(({ path, oldPath, binary }) => (binary || oldPath ? [path, oldPath] : [])),
  );
  const added = new Set(files.flatMap((file) => file.added));
  const removed = new Set(files.flatMap((file) => file.removed));
  for (const { before, after } of changes.filter(({ path }) => !unlisted.has(path))) {
    const [from, to] = [await history.lineSet(before), await history.lineSet(after)];
    if (!from || !to) continue;
    for (const line of to) if (!from.has(line) && !added.has(line)) return false;
    for (const line of from) if (!to.has(line) && !removed.has(line)) return false;
  }
  return true;
}

/** With `allowPart`, the tree may have some of the revision's edits already. */
async function applied(tree: Tree, { files }: Accepted, read: ReadVersion, allowPart: boolean) {
  const next = new Map(tree);
  for (const { path, oldPath, before, after } of files) {
    if (oldPath !== null && tree.get(path)) return undefined;
    const onto = tree.get(oldPath ?? path) ?? null;
    const { entry, bytes, clean } = await carryFile<Version>([before, after, onto], read);
    if (!clean) return undefined;
    const result = entry && { ...entry, bytes };
    if (!allowPart && !isSameEntry(before, onto)) {
      const undone = await carryFile<Version>([after, before, result], read);
      if (!isSameEntry(undone.entry, onto)) return undefined;
    }
    if (oldPath !== null) next.set(oldPath, null);
    next.set(path, result);
  }
  return next;
}
