import { type Citation, passageOf, telling } from "./citation.ts";
import type { CodeTree } from "./code-tree.ts";
import { findChanged, findIntact, type Span } from "./passage.ts";
import { MISSING } from "./stamp.ts";

/** How much of a passage another file must hold to be its file under a new name. */
const RENAMED_LIKENESS = 0.5;

/**
 * What became of cited code. `absent` is code of another branch, which never was on this one, and
 * `unknown` is in a file that this checkout does not have, as on a server.
 */
export interface Finding {
  state: "intact" | "changed" | "gone" | "absent" | "unknown";
  path: string;
  span?: Span;
}

export async function traceCitation(tree: CodeTree, cited: Citation): Promise<Finding> {
  if (!(await hasHadFile(tree, cited))) return { state: "unknown", path: cited.path };
  const finding = await follow(tree, cited);
  if (finding.state === "intact" || !(await isOfAnotherBranch(tree, cited))) return finding;
  return { state: "absent", path: cited.path };
}

async function follow(tree: CodeTree, cited: Citation): Promise<Finding> {
  const inPlace = findIn(tree, cited, cited.path);
  if (inPlace.state === "intact") return inPlace;
  // While something like it stands in its place, the same lines elsewhere are only a copy.
  if (inPlace.state === "changed" && inPlace.likeness > 0) return inPlace;

  const { quote, above, below } = passageOf(cited);
  const search = async (texts: string[]) =>
    (await tree.filesHolding(texts))
      .filter((path) => path !== cited.path && !cited.copies?.includes(path))
      .map((path) => findIn(tree, cited, path))
      .sort((one, other) => other.likeness - one.likeness);
  const moved = (await search(telling(quote, 1))).find(({ state }) => state === "intact");
  if (moved || tree.file(cited.path).lines) return moved ?? inPlace;
  const [renamed] = await search(telling([...above, ...quote, ...below], 3));
  return renamed && renamed.likeness >= RENAMED_LIKENESS ? renamed : inPlace;
}

function findIn(tree: CodeTree, cited: Citation, path: string): Finding & { likeness: number } {
  const { lines } = tree.file(path);
  if (!lines?.some(Boolean)) return { state: "gone", path, likeness: 0 };
  const passage = passageOf(cited);
  const { span, likeness } = findChanged(passage, lines);
  if (!cited.lines) {
    return { state: lines.join("\n") === cited.quote ? "intact" : "changed", path, likeness };
  }
  const intact = findIntact(passage, lines);
  if (intact) return { state: "intact", path, span: intact, likeness };
  return span ? { state: "changed", path, span, likeness } : { state: "gone", path, likeness };
}

/** A missing file was deleted only if it was cited here, or is in this checkout's history. */
async function hasHadFile(tree: CodeTree, { path, checkout }: Citation): Promise<boolean> {
  if (tree.file(path).stamp !== MISSING) return true;
  return (await tree.hasHad(path)) ?? checkout === tree.id;
}

/** Nobody has touched the file here since the two branches parted, so nothing here changed it. */
async function isOfAnotherBranch(tree: CodeTree, { path, branch, commit }: Citation) {
  if (!commit || (await tree.checkout()).branch === branch) return false;
  const fork = await tree.git("merge-base", "HEAD", commit);
  if (!fork) return false;
  const committed = await tree.git("rev-list", "-1", "--full-history", `${fork}..HEAD`, "--", path);
  const uncommitted = await tree.git("status", "--porcelain", "-unormal", "--", path);
  return committed === "" && uncommitted === "";
}
