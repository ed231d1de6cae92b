import { memoize } from "../base/memoize.ts";
import type { ChangedFile, Side, Workspace } from "../store/workspace/workspace.ts";
import type { Revision } from "./events.ts";
import { bareLinesOf, diffLines, followLines } from "./lines.ts";
import type { Placement, WrittenComment } from "./schema.ts";
import type { Review } from "./settle.ts";
import { filesIn, locateIn } from "./texts.ts";

const RENAME_CANDIDATES = 50;

const UNPLACED = { current: null, outdated: false };
const OUTDATED = { current: null, outdated: true };

type Place = Pick<WrittenComment, "revisionId" | "path" | "side" | "lines">;
type Text = Pick<ChangedFile, "text"> & { path: string | null };

/** Adds where each comment stands in `target`. A reply is outdated when its thread is. */
export async function placeComments(
  workspace: Workspace,
  review: Review,
  target: Revision,
  comments: WrittenComment[],
): Promise<(WrittenComment & Placement)[]> {
  const follow = follower(workspace, review, target);
  const placed = new Map<string, WrittenComment & Placement>();
  for (const comment of comments)
    placed.set(comment.id, { ...comment, ...(await follow(comment)) });
  return [...placed.values()].map((comment) => ({
    ...comment,
    outdated: placed.get(comment.replyTo ?? comment.id)?.outdated ?? false,
  }));
}

/**
 * Goes straight from a comment's revision to the target, so nothing between can lose it. Each pair
 * of texts is compared once, however many comments it has.
 */
export function follower(workspace: Workspace, review: Review, target: Revision) {
  const revisions = new Map(review.revisions.map((revision) => [revision.id, revision]));
  const filesOf = memoize(
    ({ id }) => id,
    (revision: Revision) => filesIn(workspace, revision),
  );

  async function pairOf(source: Revision, path: string | null): Promise<(Text | undefined)[]> {
    const [earlier, later] = [await filesOf(source), await filesOf(target)];
    if (!earlier || !later) {
      return Promise.all([source, target].map((each) => locatedText(workspace, each, path)));
    }
    const file = earlier.find((each) => each.path === path);
    if (file) return [file, await counterpart(file, earlier, later)];
    // The comment is on a file that its revision did not change.
    const changed = later.find((each) => (each.oldPath ?? each.path) === path);
    const located = (revision: Revision) => locatedText(workspace, revision, path);
    return [await located(source), changed ?? (await located(target))];
  }

  const compare = memoize(
    ({ id }, path, side) => JSON.stringify([id, path, side]),
    async (source: Revision, path: string | null, side: Side) => {
      const [from, to] = await pairOf(source, path);
      if (!from || !to) return undefined;
      const [before, after] = [await from.text(side), await to.text(side)];
      const diff = before && after ? diffLines(before, after, bareLinesOf) : undefined;
      return { path: to.path, diff };
    },
  );

  return async ({ revisionId, path, side, lines }: Place): Promise<Placement> => {
    if (!side) return UNPLACED;
    if (revisionId === target.id) return { current: { path, lines }, outdated: false };
    const source = revisions.get(revisionId);
    const found = source && (await compare(source, path, side));
    const followed = lines && found?.diff && followLines(found.diff, lines);
    if (!found || followed === undefined) return OUTDATED;
    return { current: { path: found.path, lines: followed }, outdated: false };
  };
}

async function locatedText(workspace: Workspace, revision: Revision, path: string | null) {
  const on = (side: Side) => locateIn(workspace, revision, { path: path ?? undefined, side });
  const text = async (side: Side) => (await on(side))?.text ?? null;
  return (await on("after")) && { path, text };
}

/** The same file in another revision: by its name, by the name it started with, or by its lines. */
async function counterpart(file: ChangedFile, earlier: ChangedFile[], later: ChangedFile[]) {
  const originOf = ({ oldPath, path }: ChangedFile) => oldPath ?? path;
  const named =
    later.find(({ path }) => path === file.path) ??
    later.find((each) => originOf(each) === originOf(file));
  if (named && (named.outcome || !file.outcome)) return named;

  const known = new Set(earlier.map(({ path }) => path));
  const fresh = later.filter(({ path, outcome }) => outcome && !known.has(path));
  const equal = fresh.find(({ outcome }) => outcome === file.outcome);
  return equal ?? (await mostAlike(file, fresh.slice(0, RENAME_CANDIDATES))) ?? named;
}

/** As with git's renames, at least half of the lines must be shared. */
async function mostAlike(file: ChangedFile, candidates: ChangedFile[]) {
  const linesIn = async (each: ChangedFile) =>
    new Set(bareLinesOf((await each.text("after")) ?? ""));
  const own = await linesIn(file);
  let best: { file?: ChangedFile; share: number } = { share: 0.5 };
  for (const candidate of candidates) {
    const lines = await linesIn(candidate);
    const share =
      [...lines].filter((line) => own.has(line)).length / Math.max(lines.size, own.size);
    if (share >= best.share) best = { file: candidate, share };
  }
  return best.file;
}
