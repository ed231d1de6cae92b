import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { git } from "../../base/git.ts";
import { fromNulSeparated } from "../../kinds/code/paths.ts";
import { allFolders, noteToolCall, readRecord, type Turn, toolCalls } from "./record.ts";

/** File times are coarser than the clock. */
const CLOCK_SLACK_MS = 50;
/** A file that changes this soon after a conversation set out to edit it shows that edit. */
const EDIT_MS = 2_000;

/**
 * Tells the agent's changes from those that the person or another conversation made meanwhile. A
 * file is the agent's if it edited it, or if it changed while a command of the agent's ran and no
 * other conversation claims it. Where a client reports no tool calls, only the last can be known.
 */
export function authorship(folder: string, root: string, turn: Turn) {
  const snapshot = turn.snapshots[root];
  const edits = (from: string) =>
    toolCalls(from, turn.at).flatMap(({ at, paths = [] }) =>
      paths.map((path) => [realPath(path), at] as const),
    );
  const own = new Map(edits(folder));
  const others = allFolders().flatMap((each) => (each === folder ? [] : edits(each)));
  const claimedAt = new Map(others.sort(([, one], [, other]) => one - other));
  const isUnreported = toolCalls(folder).length === 0;
  const starts = isUnreported ? [snapshot ? 0 : turn.at] : runningCommands(folder, root, turn);
  const wasThere = new Set(snapshot?.uncommitted.map(({ path }) => path));
  return (path: string) => {
    const file = join(root, path);
    if (own.has(file)) return true;
    const changedAt = lastChange(root, file, snapshot && !wasThere.has(path) ? turn.at : 0);
    const claim = claimedAt.get(file);
    if (claim !== undefined && changedAt < claim + EDIT_MS) return false;
    return starts.some((at) => at >= (claim ?? 0) && at <= changedAt + CLOCK_SLACK_MS);
  };
}

/**
 * Notes the files that a command has changed, so that what changes from now on is not its work.
 * Until that is noted, or if it fails, the command counts as running.
 */
export async function noteCommandEnd(folder: string, cwd: string): Promise<void> {
  const turn = readRecord(folder)?.turn;
  if (!turn) return;
  const known = new Set(toolCalls(folder, turn.at).flatMap(({ paths = [] }) => paths));
  const [claimed, roots]: [string[][], string[]] = [[], []];
  for (const [root, { head, uncommitted }] of Object.entries(turn.snapshots)) {
    if (!head) continue;
    const list = async (...args: string[]) => fromNulSeparated(await git(args, { cwd: root }));
    const [changed, committed] = await Promise.all([
      list("status", "-z", "--no-renames", "--untracked-files=all"),
      list("diff-tree", "-z", "-r", "--name-only", head, "HEAD"),
    ]);
    const paths = changed.map((line) => line.slice("XY ".length).replace(/\/$/, ""));
    const all = new Set([...paths, ...committed, ...uncommitted.map(({ path }) => path)]);
    claimed.push([...all].filter(authorship(folder, root, turn)).map((path) => join(root, path)));
    roots.push(root);
  }
  const added = claimed.flat().filter((file) => !known.has(file));
  if (readRecord(folder)?.turn?.at === turn.at) noteToolCall(folder, cwd, added, roots);
}

/** When they began. Of several at once, an end does not say whose it is, so all last until the last. */
function runningCommands(folder: string, root: string, turn: Turn): number[] {
  let [starts, ends]: [number[], number] = [[], 0];
  for (const { at, paths, endedIn } of toolCalls(folder, turn.at)) {
    if (!paths) starts.push(at);
    else if (endedIn?.includes(root) && ++ends >= starts.length) [starts, ends] = [[], 0];
  }
  return starts;
}

/** A file that is gone, or new here and yet older than `since`, changed with a folder above it. */
function lastChange(root: string, file: string, since: number): number {
  const at = existsSync(file) ? lstatSync(file).ctimeMs : 0;
  return at > since || file === root ? at : Math.max(at, lastChange(root, dirname(file), since));
}

/** Also of a file that is gone, or not yet written. */
function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return path === dirname(path) ? path : join(realPath(dirname(path)), basename(path));
}
