import { bareLinesOf, diffLines } from "../../../review/lines.ts";
import type { EntryChange } from "../raw-diff.ts";
import type { Accepted } from "./accepted.ts";
import { keys } from "./accepted-view.ts";
import type { History } from "./history.ts";
import type { Sources } from "./sources.ts";

/** The search for revisions that later ones wrote over ends once this many are found. */
const MOST_CANDIDATES = 200;

/** The accepted revisions that a commit could hold, found by its content so that no other is read. */
export async function candidatesFor(
  { find, history }: Sources,
  parent: string | null,
  commit: string,
): Promise<Accepted[]> {
  const changes = await history.changes(parent, commit);
  const wanted = await keysOfChanges(history, changes);
  const found = new Set(await find([keys.base(parent ?? ""), ...wanted]));

  // A squash has no trace of a revision that the next one wrote over, but that one has.
  const starts = new Map(changes.map(({ path, before }) => [path, before]));
  for (const { files } of found) {
    if (found.size >= MOST_CANDIDATES) break;
    for (const { path, oldPath, before, added, removed } of files) {
      const from = oldPath ?? path;
      const start = starts.get(from);
      if (start === undefined || start?.oid === before?.oid) continue;
      const had = (await history.lineSet(start)) ?? new Set();
      const earlier = await find([
        ...removed.filter((line) => !had.has(line)).map((line) => keys.longestAdded(from, line)),
        ...added.filter((line) => had.has(line)).map((line) => keys.longestRemoved(from, line)),
        ...(oldPath !== null || removed.length === 0 ? [keys.result(from, before)] : []),
      ]);
      for (const each of earlier) found.add(each);
    }
  }
  return [...found];
}

/** The keys of the revisions that could have made a part of these changes. */
export async function keysOfChanges(history: History, changes: readonly EntryChange[]) {
  await history.preload(changes);
  const wanted: number[][] = [];
  for (const { path, oldPath, before, after } of changes) {
    wanted.push([keys.result(path, after), keys.noLines(path)]);
    const [from, to] = [await history.text(before), await history.text(after)];
    if (from === null || to === null) continue;
    // With their endings, so that a line of which only the ending changes is among them.
    const diff = diffLines(from, to);
    for (const hunk of diff.hunks) {
      const lines = (side: "before" | "after") =>
        bareLinesOf(diff[side].slice(hunk[side].start, hunk[side].end).join(""));
      wanted.push(
        lines("before").map((line) => keys.longestRemoved(oldPath ?? path, line)),
        lines("after").map((line) => keys.longestAdded(path, line)),
      );
    }
  }
  return wanted.flat();
}
