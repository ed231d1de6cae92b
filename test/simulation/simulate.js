import { reconcile, requireSameReading, requireValid } from "./checks.js";
import { withClock } from "./clock.js";
import { diceFor } from "./dice.js";
import { faultAt, interleave } from "./faults.js";
import { emptyModel } from "./model.js";
import { drawRequest, textFor } from "./requests.js";
import { openWorld } from "./world.js";

const YEAR_MS = 365 * 24 * 3_600_000;
const STEPS_BETWEEN_READINGS = 4;
const STORY_LINES = 6;

/** One seeded run. It gives the story of what happened, or throws with its end and the seed. */
export function simulate({ seed, steps, flaw }) {
  return withClock(async (jump) => {
    const world = await openWorld(flaw);
    const run = { world, jump, dice: diceFor(seed), model: emptyModel(), sent: [], story: [] };
    try {
      for (let step = 1; step <= steps; step++) {
        jump(1_000);
        await run.dice.pick(MOVES)(run);
        if (step % STEPS_BETWEEN_READINGS === 0) await requireSameReading(world, run.model);
      }
      await requireValid(world, run.model);
      return run.story;
    } catch (cause) {
      const story = run.story.slice(-STORY_LINES).map((line) => JSON.stringify(line));
      const replay = `Replay it: npm run soak -- simulation --seed ${seed} --runs 1 --steps ${steps}`;
      throw new Error([`Seed ${seed} failed.`, replay, ...story, cause.message].join("\n"), {
        cause,
      });
    } finally {
      await world.close();
    }
  });
}

const MOVES = [
  request,
  request,
  request,
  race,
  duel,
  duel,
  race,
  fault,
  fault,
  repeat,
  crash,
  clockJump,
];

function request(run) {
  return send(run, "request", [draw(run)]);
}

/** Several processes at once. One may be a copy of another's request, as after a timeout. */
function race(run) {
  const [first, second] = [draw(run), draw(run)];
  return send(run, "race", [first, second, run.dice.oneIn(2) ? first : draw(run)]);
}

/** Two people go for the same thing, which only a guard keeps apart. */
function duel(run) {
  let first = draw(run);
  while (!["save", "decide", "withdraw", "newDocument"].includes(first.kind)) first = draw(run);
  const { key } = draw(run);
  const rival = { ...first, key, text: textFor(key), actor: "person:rival@example.com" };
  run.sent.splice(-1, 1, rival);
  return send(run, "duel", [first, rival]);
}

async function fault(run) {
  const { dice } = run;
  const [struck, at, how] = [
    draw(run),
    1 + dice.below(12),
    dice.pick(["before", "after", "crash"]),
  ];
  await send(run, `fault ${how} at call ${at}`, [struck], faultAt(at, how).wrap);
  if (how === "crash") await crash(run);
  if (!dice.oneIn(4)) await send(run, "retry", [struck]);
}

/** An old request comes again, or its key does with other words. */
function repeat(run) {
  const earlier = run.dice.pick(run.sent) ?? draw(run);
  const isMisused = run.dice.oneIn(3) && earlier.kind === "decide";
  return send(run, "repeat", [
    isMisused ? { ...earlier, text: `other${run.story.length}end` } : earlier,
  ]);
}

/** The views survive it, are deleted, or fall back to what they were at the last crash. */
async function crash(run) {
  const now = run.world.snapshot();
  const fate = run.dice.pick(["kept", "deleted", "older"]);
  run.story.push({ move: "crash", views: fate });
  await run.world.restore(now, { kept: now, older: run.lastCrash }[fate]);
  run.lastCrash = now;
}

function clockJump({ dice, jump, story }) {
  const ms = dice.pick([-1, 1]) * dice.pick([5_000, 3_600_000, 10 * YEAR_MS]);
  story.push({ move: "clock", ms });
  jump(ms);
}

function draw(run) {
  run.sent.push(drawRequest(run.model, run.dice, `k${run.sent.length}`));
  return run.sent.at(-1);
}

async function send(run, move, requests, wrap = (log) => log) {
  const { world, dice } = run;
  const line = { move, at: run.model.events.length, requests };
  run.story.push(line);
  for (const index of requests.keys()) await world.connection(index);
  const tasks = requests.map(
    (each, index) => (inTurn) => world.send(each, index, (log) => wrap(inTurn(log))),
  );
  const results = await interleave(tasks, dice);
  line.codes = results.map(({ error }) => error?.code ?? "ok");
  const sent = requests.map((each, index) => ({ request: each, result: results[index] }));
  run.model = await reconcile(world, run.model, sent);
}
