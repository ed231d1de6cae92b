import { hashJson, sha256 } from "../../base/hash.ts";
import type { TreeRef } from "../../store/ledger/content.ts";
import type { Ledger } from "../../store/ledger/ledger.ts";
import { byPath } from "./paths.ts";
import { withoutRenames } from "./raw-diff.ts";
import type { FileChange, FileVersion } from "./schema.ts";

const MEAN_NODE_FILES = 32;

/** The path alone decides where a node ends, so an edit to the list leaves other nodes alone. */
const endsNode = (path: string) =>
  Number.parseInt(sha256(path).slice(0, 4), 16) % MEAN_NODE_FILES === 0;

export function storeFileList(files: readonly FileChange[], store: (node: unknown) => TreeRef) {
  const nodes: TreeRef[] = [];
  let start = 0;
  for (const [index, { path }] of files.entries()) {
    if (!endsNode(path) && index < files.length - 1) continue;
    nodes.push(store({ files: files.slice(start, index + 1) }));
    start = index + 1;
  }
  return store({ nodes });
}

export async function readFileList(ledger: Ledger, root: TreeRef): Promise<FileChange[]> {
  const { nodes } = await ledger.json<{ nodes: TreeRef[] }>(root);
  const leaves = await Promise.all(nodes.map((node) => ledger.json<{ files: FileChange[] }>(node)));
  return leaves.flatMap(({ files }) => files);
}

/** Paths, modes and contents alone: not commits, git's object format, or its guess at renames. */
export function objectIdOf(files: readonly FileChange[]): string {
  const identity = (side: FileVersion | null) => side && [side.mode, side.hash];
  const paths = withoutRenames(files).sort(byPath);
  return hashJson(
    paths.map(({ path, before, after }) => [path, identity(before), identity(after)]),
  );
}
