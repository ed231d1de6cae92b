import assert from "node:assert/strict";
import { changeFrom, commitsOf } from "./branch.js";
import { fileOf } from "./model.js";
import { AUTHOR } from "./world.js";

const MISSING_HISTORY = ["SHALLOW_CLONE", "UNKNOWN_BASE"];

const verdictIn = async (side, input) =>
  (await side.ask(AUTHOR, "gate", input)).commits.map(({ commit, covered }) => [commit, covered]);

/** Gates the branch in each clone, and holds the verdict against the model. */
export async function gate(run) {
  const { dice, home, model, task, world } = run;
  const judged = (await home.ask(AUTHOR, "gate")).commits;
  const commits = commitsOf(run).map((own) => {
    const found = judged.find(({ commit }) => commit === own.commit);
    assert(found, `The gate passed over commit ${own.commit}.`);
    return { ...own, covered: found.covered };
  });
  const ok = commits.every(({ covered }) => covered);
  run.tell(ok ? "passes" : "stopped");
  model.requireAllowed(commits);
  if (task.isHonest && !hasPassingFile(run, commits)) {
    assert(ok, `Accepted work does not pass: ${JSON.stringify(commits, null, 1)}`);
  }

  const verdict = judged.map(({ commit, covered }) => [commit, covered]);
  await world.publish(task.branch);
  assert.deepEqual(await verdictIn(world.replica), verdict, "The replica has another verdict.");
  if (dice.oneIn(3)) {
    assert.deepEqual(await shallowVerdict(run), verdict, "A shallow clone has another verdict.");
  }
  return { ok, commits };
}

/** What has been merged stays covered, whatever was undone or rejected since. */
export async function requireStillCovered({ world }, { from, to }) {
  const { ok } = await world.replica.ask(AUTHOR, "gate", { range: `${from}..${to}` });
  assert(ok, `${from}..${to} passed when it was merged, and does not now.`);
}

/** A file that the commits change and change back is in no review of the whole. */
function hasPassingFile(run, commits) {
  const changed = changeFrom(run, "main").map(fileOf);
  return commits.some(({ lines }) => lines.some((line) => !changed.includes(fileOf(line))));
}

/** A shallow clone may refuse, if the command that it names then mends it. */
async function shallowVerdict({ dice, task, tell, world }) {
  const branches = dice.pick(["--single-branch", "--no-single-branch"]);
  const clone = world.shallowClone(`--depth=${1 + dice.below(4)}`, branches, "-b", task.branch);
  tell("shallow");
  try {
    return await verdictIn(clone);
  } catch (error) {
    if (!MISSING_HISTORY.includes(error.code)) throw error;
    clone.shell(/`(git [^`]+)`/.exec(error.hint)[1]);
    tell("mended");
    return verdictIn(clone);
  }
}
