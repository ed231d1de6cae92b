// Replays the latest commits of the repository in COUNTERSIGN_BENCH_REPOSITORY, or else of this one.
// COUNTERSIGN_BENCH_COMMITS says how many.
import { join, resolve } from "node:path";
import { importSource } from "../test/support/source.js";
import { percentile } from "./support/measure.js";
import { cleanRun, cli } from "./support/processes.js";

const { invokeNamed, openStore } = await importSource(
  "src/doors/operations/open.ts",
  "src/doors/operations/registry.ts",
);

const SOURCE = resolve(process.env.COUNTERSIGN_BENCH_REPOSITORY ?? join(import.meta.dirname, ".."));
const COMMITS = Number(process.env.COUNTERSIGN_BENCH_COMMITS ?? 30);
const AGENTS = Math.min(10, COMMITS);
const TIMED = Math.min(20, COMMITS);
const ROUNDS = 5;
const PERSON = "person:reviewer@example.com";

export default async function ({ folder }) {
  process.env.COUNTERSIGN_HOME = join(folder, "home");
  const [team, timed] = [await openClone(folder, "team"), await openClone(folder, "timed")];
  try {
    const { commands, landings, shown, twice } = await replay(team);
    const { land, pick } = await timeLanding(timed);
    return [
      {
        name: `commands from acceptance to merged, ${COMMITS} commits by ${AGENTS} agents`,
        ratio: commands / landings,
        atMost: 1,
        detail: `${commands} for ${landings} batches of acceptances, up to ${team.tip}`,
      },
      {
        name: "lines shown twice to the reviewer",
        ratio: twice,
        atMost: 0,
        detail: `of ${shown} shown`,
      },
      {
        name: `land --all of ${TIMED} proposals against as many git cherry-picks`,
        ratio: land / pick,
        atMost: 3,
        detail: `${Math.round(land)} ms against ${Math.round(pick)} ms`,
      },
    ];
  } finally {
    for (const { workspace } of [team, timed]) await workspace.close();
  }
}

/** A clone whose main stands before the commits. Each is copied with one parent, as is a merge. */
async function openClone(folder, name) {
  const root = join(folder, name);
  const gitIn =
    (cwd) =>
    (...args) =>
      cleanRun(cwd, process.env.COUNTERSIGN_HOME)("git", ...args).trim();
  gitIn(folder)("clone", "--quiet", "--no-checkout", SOURCE, root);
  const git = gitIn(root);
  const settings = {
    "user.name": "Bench",
    "user.email": "bench@example.com",
    "commit.gpgSign": "false",
  };
  for (const setting of Object.entries(settings)) git("config", ...setting);
  const log = git("log", "--first-parent", `-${COMMITS * 2}`, "--format=%h %T %s").split("\n");
  const [first, ...later] = log
    .map((line) => /^(\w+) (\w+) ?(.*)/.exec(line).slice(1))
    .filter(([, tree], index, all) => tree !== all[index + 1]?.[1])
    .slice(0, COMMITS + 1)
    .reverse();
  if (later.length < COMMITS) throw new Error(`${SOURCE} has fewer than ${COMMITS + 1} commits.`);
  const commits = [];
  for (const [, tree, subject] of later)
    commits.push(git("commit-tree", "-p", commits.at(-1) ?? first[0], "-m", subject, tree));
  git("checkout", "--quiet", "--force", "-B", "main", first[0]);
  git("remote", "remove", "origin");
  git("config", "init.defaultBranch", "main");

  const workspace = await openStore(root);
  const ask = (actor, operation, input, cwd = root) =>
    invokeNamed(operation, { workspace, actor, cwd }, input);
  const run = cleanRun(root, process.env.COUNTERSIGN_HOME, { COUNTERSIGN_ACTOR: PERSON });
  function landAll() {
    try {
      return JSON.parse(run(process.execPath, cli, "land", "--all", "--json")).results;
    } catch (error) {
      return JSON.parse(error.stdout || "{}").results ?? Promise.reject(error);
    }
  }
  return { root, git, gitIn, commits, workspace, ask, landAll, tip: later.at(-1)[0] };
}

/**
 * Each agent takes the next commit and makes it on main as it then is. The reviewer reads all that
 * waits, accepts the older half and asks the rest to rebase, so main moves under every proposal.
 */
async function replay({ root, git, gitIn, commits, ask, landAll }) {
  const idle = Array.from({ length: AGENTS }, (_, index) => {
    const cwd = `${root}-${index}`;
    git("worktree", "add", "--quiet", "-b", `agent-${index}`, cwd);
    return { actor: `agent:${index}`, cwd, git: gitIn(cwd) };
  });
  const count = { commands: 0, landings: 0, shown: 0, twice: 0 };
  let working = [];

  /** False if the commit needs work that has not landed. */
  async function propose(task) {
    const { actor, cwd, git: own } = task.agent;
    own("reset", "--quiet", "--hard", "main");
    try {
      own("cherry-pick", task.commit);
    } catch {
      own("cherry-pick", "--abort");
      return false;
    }
    task.proposed = await ask(actor, "propose", { revises: task.proposed?.proposalId }, cwd);
    return true;
  }

  async function review() {
    for (const [index, task] of working.entries()) {
      const { revisionId } = task.proposed;
      const input = { proposal: revisionId, sinceReview: task.read !== undefined };
      const { patch } = await ask(PERSON, "diff", input);
      const lines = patch.match(/^(?!\+\+\+ |--- )[+-].*/gm) ?? [];
      count.shown += lines.length;
      count.twice += lines.filter((line) => task.read?.has(line)).length;
      task.read = new Set([...(task.read ?? []), ...lines]);
      const value = index < working.length / 2 ? "accepted" : "needs_changes";
      await ask(PERSON, "decide", { revision: revisionId, value, message: "Onto the latest main" });
    }
    const results = await landAll();
    count.landings++;
    // One that does not land costs a proposal, an acceptance and another landing.
    count.commands += 1 + 3 * results.filter(({ error }) => error).length;
    const hasLanded = ({ proposed }) =>
      results.some(({ proposalId, commit }) => commit && proposalId === proposed.proposalId);
    if (!working.some(hasLanded)) throw new Error(`Nothing landed: ${JSON.stringify(results)}`);
    idle.push(...working.filter(hasLanded).map(({ agent }) => agent));
    working = working.filter((task) => !hasLanded(task));
    for (const task of working) await propose(task);
  }

  for (const commit of commits) {
    if (idle.length === 0) await review();
    const task = { commit, agent: idle.shift() };
    while (!(await propose(task))) await review();
    working.push(task);
  }
  while (working.length > 0) await review();
  if (git("diff", "--name-only", "main", commits.at(-1)))
    throw new Error("Main does not end as the repository does.");
  return count;
}

async function timeLanding({ root, git, commits, ask, landAll }) {
  const picked = commits.slice(0, TIMED);
  for (const commit of picked) {
    const range = `${commit}~..${commit}`;
    const { revisionId } = await ask("agent:builder", "propose", { range, new: true });
    await ask(PERSON, "decide", { revision: revisionId, value: "accepted" });
  }
  const blob = git("hash-object", "-w", join(root, ".git", "HEAD"));
  git("update-index", "--add", "--cacheinfo", `100644,${blob},moved-by-the-benchmark`);
  git("commit", "--quiet", "--message", "Move main");
  const start = git("rev-parse", "HEAD");

  const contenders = {
    land: landAll,
    pick: () => picked.map((commit) => git("cherry-pick", commit)),
  };
  const times = { land: [], pick: [] };
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [name, contender] of Object.entries(contenders)) {
      git("reset", "--quiet", "--hard", start);
      const began = performance.now();
      await contender();
      if (round > 0) times[name].push(performance.now() - began);
      const differing = git("diff", "--name-only", "main", picked.at(-1));
      if (differing !== "moved-by-the-benchmark") throw new Error(`${name} left out ${differing}`);
    }
  }
  return { land: percentile(50)(times.land), pick: percentile(50)(times.pick) };
}
