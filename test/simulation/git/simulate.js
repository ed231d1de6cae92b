import { withClock } from "../clock.js";
import { diceFor } from "../dice.js";
import { catchUp, commitsOf, draft, edit, merge, newFile, replay, squash } from "./branch.js";
import { gate, requireStillCovered } from "./gate.js";
import { emptyModel } from "./model.js";
import { review } from "./review.js";
import { AUTHOR, openWorld } from "./world.js";

const DAY_MS = 24 * 3_600_000;
const STORY_LINES = 4;

/** One seeded run of branches through review and `gate`. It gives what happened on each. */
export function simulateGit({ seed, branches }) {
  return withClock(async (jump) => {
    const story = [];
    const run = { dice: diceFor(seed), model: emptyModel(), lines: 0, merged: [], tried: [] };
    run.tell = (word) => {
      story.at(-1).push(word);
      jump((run.dice.below(2_000) - 800) * DAY_MS + 1);
    };
    const files = ["a.txt", "b.txt", "c.txt"].map((path) => [path, newFile(run, path)]);
    run.world = await openWorld(Object.fromEntries(files));
    run.home = run.world.home;
    try {
      while (story.length < branches) {
        story.push([]);
        await workOn(run, `work-${story.length}`);
      }
      for (const range of run.merged) await requireStillCovered(run, range);
      return story;
    } catch (cause) {
      const told = story.map((words, index) => `work-${index + 1}: ${words.join(", ")}`);
      const again = `Replay it: npm run soak -- git --seed ${seed} --runs 1 --branches ${branches}`;
      const lines = [`Seed ${seed} failed.`, again, ...told.slice(-STORY_LINES), cause.message];
      throw new Error(lines.join("\n"), { cause });
    } finally {
      await run.world.close();
    }
  });
}

/** `task.isHonest` holds while all that is on the branch was accepted as it stands. */
async function workOn(run, branch) {
  const { dice, home, model } = run;
  run.task = { branch, isHonest: false };
  home.git("switch", "--create", branch, "main");
  const isReplay = begin(run);
  if (!dice.oneIn(10)) await rounds(run, isReplay ? 0 : dice.below(3));
  for (let left = dice.pick(isReplay ? [0, 0, 1] : [0, 1, 1, 2, 3]); left > 0; left--)
    await dice.pick(AFTERWARDS)(run);
  await commit(run);
  if (commitsOf(run).length === 0) return;

  const { ok, commits } = await gate(run);
  const [from, to] = home.git("rev-parse", "main", "HEAD").split("\n");
  run.tried.push({ from, to });
  if (!ok) return;
  merge(run);
  model.ship(commits);
  run.merged.push(run.tried.at(-1));
}

/** New work, the reversal of the last merge, or an earlier branch's change again. */
function begin(run) {
  const { dice, merged, tried, tell } = run;
  const [last, earlier] = [tried.at(-1), dice.pick(tried.slice(-3))];
  const kind = dice.pick(
    merged.includes(last) ? ["edit", "revert", "revert"] : ["edit", "edit", "repeat"],
  );
  const isReplay =
    (kind === "revert" && replay(run, last.to, last.from)) ||
    (kind === "repeat" && earlier && replay(run, earlier.from, earlier.to));
  if (!isReplay) edit(run);
  tell(isReplay ? kind : "edit");
  return isReplay;
}

async function rounds(run, sentBack) {
  const { dice, home, task } = run;
  if (dice.oneIn(5)) draft(run);
  else if (dice.oneIn(3)) home.commit();
  for (let round = 0; round < sentBack; round++) {
    await review(run, dice.pick(["needs_changes", "needs_changes", "skimmed"]));
    if (dice.oneIn(2)) home.commit();
    const hasCaughtUp = dice.oneIn(2);
    if (hasCaughtUp) catchUp(run);
    if (!hasCaughtUp || dice.oneIn(2)) edit(run);
  }
  task.proposed = await review(run, dice.oneIn(10) ? "rejected" : "accepted");
  task.isHonest = task.proposed.status === "accepted";
}

/** By `land`, which must take honest work, or by plain git. */
async function commit(run) {
  const { dice, home, task } = run;
  const { proposed } = task;
  task.proposed = undefined;
  if (!proposed?.revisionId || !task.isHonest || dice.oneIn(2)) return home.commit();
  await home.ask(AUTHOR, "land", { proposal: proposed.revisionId });
  run.tell("land");
}

const AFTERWARDS = [
  async function caughtUp(run) {
    await commit(run);
    if (!catchUp(run)) run.task.isHonest = false;
  },

  async function squashed(run) {
    await commit(run);
    squash(run);
  },

  async function furtherChange(run) {
    await commit(run);
    edit(run);
    run.task.proposed = await review(run, "accepted");
    run.task.isHonest &&= run.task.proposed.status === "accepted";
  },

  async function unreviewedEdit(run) {
    if (run.dice.oneIn(2)) await commit(run);
    edit(run);
    run.task.isHonest = false;
    run.tell("unreviewed");
  },

  async function rejectedCopy(run) {
    const revises = run.dice.oneIn(2) ? run.task.proposed?.proposalId : undefined;
    if (revises) edit(run);
    await review(run, "rejected", revises ? { revises } : { new: true });
    run.task.isHonest = false;
  },

  function unreviewedDraft(run) {
    draft(run);
    run.task.isHonest = false;
  },
];
