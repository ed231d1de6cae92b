import { importSource } from "../support/source.js";
import { options } from "./options.js";
import { tally } from "./tally.js";

const { simulate, sweep } = await importSource(
  "test/simulation/simulate.js",
  "test/simulation/sweep.js",
);

const story = [];
for (let run = 0; run < options.runs; run++) {
  story.push(...(await simulate({ seed: options.seed + run, steps: options.steps })));
}
console.log(`${options.runs} runs of ${options.steps} steps agree with the model`);
console.log(`Moves: ${tally(story.map(({ move }) => move.split(" ")[0]))}`);
console.log(`Replies: ${tally(story.flatMap(({ codes }) => codes ?? []))}`);
for (const how of ["before", "after", "crash"]) {
  console.log(`${await sweep(how)} faults in the sweep "${how}"`);
}
