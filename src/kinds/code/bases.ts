import { fail } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";
import { isShallow, refuseIfShallow, requireHistory } from "./shallow.ts";
import { inFolder, type Worktree } from "./worktree.ts";

/** Where an earlier revision stood. Null is the empty base of a repository with no commit. */
export interface Footing {
  base: string | null;
  head: string | null;
}

const USUAL_NAMES = ["main", "master", "trunk"];
const NAME_A_RANGE = "Name the commits as a range, a..b.";
const REF_FOLDERS = ["refs/heads", "refs/remotes/origin", "refs/remotes/upstream"];

const ask = (worktree: Worktree, ...args: string[]) => askGit(args, inFolder(worktree.root));

export function findCommit(worktree: Worktree, ref: string) {
  return ask(worktree, "rev-parse", "--quiet", "--verify", "--end-of-options", `${ref}^{commit}`);
}

async function requireCommit(worktree: Worktree, ref: string): Promise<string> {
  const commit = await findCommit(worktree, ref);
  if (commit) return commit;
  if (/[~^]|^[\da-f]{7,}$/.test(ref)) await refuseIfShallow(worktree, `which commit ${ref} is`);
  const [, branch] = /^origin\/([\w./-]+)$/.exec(ref) ?? [];
  return fail(
    "UNKNOWN_REF",
    `"${ref}" is not a commit, branch or tag in this repository.`,
    `Check the spelling with \`git branch --all\`, or fetch it first${branch ? `: git fetch origin ${branch}:refs/remotes/${ref}` : "."}`,
  );
}

/** The newest commit that `head` shares with any of `others`; nothing if there really is none. */
export async function mergeBase(worktree: Worktree, head: string, ...others: string[]) {
  const purpose = "where the work started";
  const shared = await ask(worktree, "merge-base", head, ...others);
  if (shared) await requireHistory(worktree, [head, `^${shared}`], purpose);
  else await refuseIfShallow(worktree, purpose);
  return shared;
}

/**
 * What was added to `ref` since the work left it is not part of the work. Nor is what the work took
 * from that branch's upstream, which the local branch may lag.
 */
export async function namedBase(worktree: Worktree, ref: string): Promise<string> {
  const commit = await requireCommit(worktree, ref);
  const [upstream, { name, refs }] = await Promise.all([
    findCommit(worktree, `${ref}@{upstream}`),
    defaultBranch(worktree),
  ]);
  const copies = name === ref ? refs : [];
  // A branch may track another one, which is then its base and no copy of it.
  const tracked = await ask(worktree, "config", "--get", `branch.${ref}.merge`);
  if (upstream && tracked === `refs/heads/${ref}`) copies.push(upstream);
  return (await mergeBase(worktree, "HEAD", commit, ...copies)) ?? commit;
}

/** As in `git diff`: two dots compare the ends, three start from their merge base. */
export async function resolveRange(worktree: Worktree, range: string) {
  const [, from, dots, to] =
    /^(.*?)(\.\.\.?)(.*)$/.exec(range) ??
    fail(
      "INVALID_INPUT",
      `"${range}" is not a range.`,
      `For the work since it, try ${range}..HEAD; for that one commit, ${range}~..${range}.`,
    );
  const start = await requireCommit(worktree, from || "HEAD");
  const head = await requireCommit(worktree, to || "HEAD");
  const base =
    (dots === ".." ? start : await mergeBase(worktree, head, start)) ??
    fail("INVALID_INPUT", `The ends of ${range} share no history.`, "Compare them with two dots.");
  return { start, base, head };
}

/** Where a feature branch left the default branch. The default branch itself has no such point. */
export async function forkPoint(worktree: Worktree): Promise<string | undefined> {
  const { name, refs } = await defaultBranch(worktree);
  if (name === worktree.branch || worktree.head === null) return undefined;
  if (refs.length === 0) return requireOnlyBranch(worktree);
  return (
    (await mergeBase(worktree, "HEAD", ...refs)) ??
    fail("UNKNOWN_BASE", `This branch shares no history with ${name}.`, NAME_A_RANGE)
  );
}

/** The newest commit before `base` that the default branch has, unless that has `base` too. */
export async function forkOf(worktree: Worktree, base: string | null) {
  const { tips } = await defaultBranch(worktree);
  const others = tips.filter(({ ref }) => ref !== `refs/heads/${worktree.branch}`);
  // A range of another branch may be proposed from the default branch, which has no remote.
  const commits = (others.length > 0 ? others : tips).map(({ commit }) => commit);
  if (base === null || commits.length === 0 || commits.includes(base)) return undefined;
  const shared = await ask(worktree, "merge-base", base, ...commits);
  return shared === base ? undefined : shared;
}

/** Where no branch is known as the default one, only a repository's sole branch can be it. */
async function requireOnlyBranch(worktree: Worktree): Promise<undefined> {
  const [isOnly, remotes = ""] = await Promise.all([
    isOnlyBranch(worktree),
    ask(worktree, "remote"),
  ]);
  if (isOnly && !remotes) return undefined;
  const mend = remotes.split("\n").includes("origin")
    ? `git remote set-branches origin '*' && git fetch${(await isShallow(worktree)) ? " --unshallow" : ""} origin && git remote set-head origin --auto`
    : "git config init.defaultBranch <its name>";
  return fail(
    "UNKNOWN_BASE",
    "The default branch is not known here, so there is no telling where this work started.",
    `Run \`${mend}\`. Or ${NAME_A_RANGE.toLowerCase()}`,
  );
}

/**
 * The base of a later revision. It stays put while the author commits, so that the whole change
 * shows, and moves when a rebase, merge or pull has brought in the default branch's work.
 */
export async function continuedBase(worktree: Worktree, earlier: Footing): Promise<string | null> {
  const { base, head } = earlier;
  if (base === null || head === worktree.head) return base;
  const [{ refs }, stillHere] = await Promise.all([
    defaultBranch(worktree),
    findCommit(worktree, base),
  ]);
  const others = refs.filter((ref) => ref !== `refs/heads/${worktree.branch}`);
  // Given several, git finds the newest commit that HEAD shares with any of them.
  const shared = await mergeBase(worktree, "HEAD", ...(stillHere ? [base] : []), ...others);
  if (!shared) return worktree.head;
  const nothingCameIn = head !== null && (await isAncestor(worktree, shared, head));
  return nothingCameIn && (await isAncestor(worktree, base, shared)) ? base : shared;
}

export async function isAncestor(worktree: Worktree, older: string, newer: string) {
  return (await ask(worktree, "merge-base", "--is-ancestor", older, newer)) !== undefined;
}

/** Where no branch is known as the default one, a sole local branch is taken for it. */
export async function isOnDefaultBranch(worktree: Worktree): Promise<boolean> {
  const { name } = await defaultBranch(worktree);
  return name === undefined ? isOnlyBranch(worktree) : name === worktree.branch;
}

async function isOnlyBranch(worktree: Worktree): Promise<boolean> {
  const listed = await ask(
    worktree,
    "for-each-ref",
    "--count=2",
    "--format=%(refname)",
    "refs/heads",
  );
  return listed === `refs/heads/${worktree.branch}`;
}

/** The default branch's name, with its local and remote refs. */
export async function defaultBranch(worktree: Worktree) {
  const usual = await listRefs(worktree, ["HEAD", ...USUAL_NAMES]);
  async function named(name: string | undefined) {
    if (!name) return undefined;
    const listed = USUAL_NAMES.includes(name) ? usual : await listRefs(worktree, [name]);
    const found = refsNamed(name).flatMap((ref) => listed.find((each) => each.ref === ref) ?? []);
    return found.length > 0 ? { name, refs: found.map(({ ref }) => ref), tips: found } : undefined;
  }
  const remoteHead = usual.find(({ ref }) => ref === "refs/remotes/origin/HEAD")?.target;
  let found =
    (await named(remoteHead?.replace("refs/remotes/origin/", ""))) ??
    (await named(await ask(worktree, "config", "init.defaultBranch")));
  for (const name of USUAL_NAMES) found ??= await named(name);
  return found ?? { name: undefined, refs: [], tips: [] };
}

const refsNamed = (name: string) => REF_FOLDERS.map((folder) => `${folder}/${name}`);

async function listRefs(worktree: Worktree, names: string[]) {
  const format = "--format=%(refname) %(objectname) %(symref)";
  const listed = await ask(worktree, "for-each-ref", format, ...names.flatMap(refsNamed));
  return (listed?.match(/.+/g) ?? []).map((line) => {
    const [ref = "", commit = "", target] = line.split(" ");
    return { ref, commit, target };
  });
}
