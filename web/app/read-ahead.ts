import { read, readText } from "../api/client.ts";
import { readKey, textKey } from "../api/keys.ts";
import { foldReason, formOf, storedRefs } from "../code/file-facts.ts";
import { comparePaths } from "../code/tree.ts";

export type Results = [key: unknown[], result: unknown][];

const FIRST_FILES = 2;

/**
 * `countersign review` opens the workbench on a proposal. This reads what its first screen shows
 * while the rest of the code loads, so it must import nothing large.
 */
export async function readAhead(): Promise<Results> {
  const results: Results = [];
  const id = /^\/proposals\/(\w+)$/.exec(location.pathname)?.[1];
  const query = new URLSearchParams(location.search);
  if (!id || query.has("comment")) return results;
  try {
    const proposal = await read("proposal", { id, revision: query.get("revision") ?? undefined });
    const { kind, placedIn: revision, lastReviewed } = proposal;
    results.push([readKey("proposal", { id, revision }), proposal]);
    history.replaceState(history.state, "", `?revision=${revision}`);
    const since = lastReviewed === revision ? undefined : (lastReviewed ?? undefined);
    if (kind === "code") results.push(...(await readFirstFiles(revision, since)));
  } catch {
    // The page reads it again, and says what failed.
  }
  return results;
}

async function readFirstFiles(revision: string, since?: string): Promise<Results> {
  const list = await read("code.files", { revision, since });
  const refs = list.files
    .filter((file) => formOf(file) === "text" && !foldReason(file))
    .sort((a, b) => comparePaths(a.path, b.path))
    .slice(0, FIRST_FILES)
    .flatMap(storedRefs);
  const texts: Results = await Promise.all(
    refs.map(async (ref) => [textKey(ref), await readText(ref)]),
  );
  return [[readKey("code.files", { revision, since }, true), list], ...texts];
}
