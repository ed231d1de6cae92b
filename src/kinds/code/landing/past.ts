import { parseRawDiff, RAW_DIFF } from "../raw-diff.ts";
import { isShallow, requireHistory } from "../shallow.ts";
import type { Worktree } from "../worktree.ts";
import type { History } from "./history.ts";

const FOLLOWED_COMMITS = 200;
const LOG = ["log", "--follow", `--max-count=${FOLLOWED_COMMITS}`, "--no-show-signature"];

/** The commits that changed a file, newest first, through its renames. */
export async function pastChanges(history: History, path: string) {
  const listed = await history.ask([...LOG, "--format=", "--root", ...RAW_DIFF, "--", path]);
  return listed ? parseRawDiff(listed) : [];
}

/** Where a shallow clone's history ends, git shows every file as new. */
export async function requirePast(worktree: Worktree, history: History, path: string) {
  if (!(await isShallow(worktree))) return;
  const listed = await history.ask([...LOG, "--format=%H", "--", path]);
  const commits = listed?.toString().match(/\w+/g);
  if (commits) await requireHistory(worktree, ["--no-walk", ...commits], `where ${path} came from`);
}

/** The commit that brought a line, and the line's place in the file as that commit left it. */
export async function blame(history: History, path: string, line: number) {
  const follow = ["-w", "-M", "--ignore-revs-file="];
  const options = ["--porcelain", "--no-textconv", ...follow, `-L${line},${line}`];
  const answer = await history.ask(["-c", "core.quotePath=false", "blame", ...options, "--", path]);
  const [, commit, then, name] = /^(\w+) (\d+) [^]*?\nfilename (.*)/.exec(String(answer)) ?? [];
  if (!commit || /^0+$/.test(commit)) return undefined;
  return { commit, bytes: await history.blob(`${commit}:${name}`), line: Number(then) };
}
