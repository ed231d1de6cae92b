import { ifThere } from "../../../review/texts.ts";
import type { Ledger } from "../../../store/ledger/ledger.ts";
import { carryFile } from "../carry.ts";
import { type Entry, type EntryChange, isSameEntry } from "../raw-diff.ts";
import type { FileVersion } from "../schema.ts";
import { type Accepted, namesWhatItShows } from "./accepted.ts";
import type { History } from "./history.ts";

/** How many revisions are tried in the search for those that one commit squashes. */
const COMBINED_TRIES = 200;

type Version = Entry & Partial<Pick<FileVersion, "content">> & { bytes?: Buffer };
type Tree = ReadonlyMap<string, Version | null>;

/**
 * The accepted revisions that, made one after another, give exactly these changes. The search may
 * miss a combination; what it finds is always checked against every byte of the result.
 */
export async function matchRevisions(
  ledger: Ledger,
  history: History,
  accepted: readonly Accepted[],
  changes: readonly EntryChange[],
): Promise<Accepted[] | undefined> {
  const start: Tree = new Map(changes.map(({ path, before }) => [path, before]));
  const candidates = accepted.filter(({ files }) =>
    files.every(({ path, oldPath }) => start.has(path) && start.has(oldPath ?? path)),
  );
  const touched = candidates.flatMap(({ files }) =>
    files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]),
  );
  if (changes.length === 0 || new Set(touched).size < start.size) return undefined;

  const read = async ({ bytes, content, oid }: Version) =>
    content === null
      ? undefined
      : (bytes ?? (content ? ifThere(ledger.bytes(content)) : history.blob(oid)));
  const isGenuine = async (used: Accepted[]) =>
    namesWhatItShows(
      ledger,
      used.flatMap(({ files }) => files),
    );

  const isResult = (tree: Tree) =>
    changes.every(({ path, after }) => isSameEntry(tree.get(path) ?? null, after));

  for (const candidate of candidates.toReversed()) {
    const tree = await applied(start, candidate, read);
    if (tree && isResult(tree) && (await isGenuine([candidate]))) return [candidate];
  }

  let tries = candidates.length + COMBINED_TRIES;
  async function combine(
    tree: Tree,
    used: Accepted[],
    rest: Accepted[],
  ): Promise<Accepted[] | undefined> {
    if (isResult(tree)) return (await isGenuine(used)) ? used : undefined;
    for (const [index, candidate] of rest.entries()) {
      if (tries-- <= 0) break;
      const next = await applied(tree, candidate, read);
      const found = next && (await combine(next, [...used, candidate], rest.slice(index + 1)));
      if (found) return found;
    }
    return undefined;
  }
  return candidates.length > 1 ? combine(start, [], candidates) : undefined;
}

async function applied(
  tree: Tree,
  { files }: Accepted,
  read: (version: Version) => Promise<Buffer | undefined>,
): Promise<Tree | undefined> {
  const next = new Map(tree);
  for (const { path, oldPath, before, after } of files) {
    if (oldPath !== null && tree.get(path)) return undefined;
    const onto = tree.get(oldPath ?? path) ?? null;
    const { entry, bytes, clean } = await carryFile<Version>([before, after, onto], read);
    if (!clean) return undefined;
    if (oldPath !== null) next.set(oldPath, null);
    next.set(path, entry && { ...entry, bytes });
  }
  return next;
}
