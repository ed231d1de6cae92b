import { importSource } from "../support/source.js";
import { options } from "./options.js";
import { tally } from "./tally.js";

const { simulateGit } = await importSource("test/simulation/git/simulate.js");

const story = [];
for (let run = 0; run < options.runs; run++) {
  story.push(...(await simulateGit({ seed: options.seed + run, branches: options.branches })));
}
console.log(`${options.runs} runs of ${options.branches} branches agree with the model`);
console.log(`Moves: ${tally(story.flat())}`);
