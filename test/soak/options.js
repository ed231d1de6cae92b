import { parseArgs } from "node:util";

export const TRIALS = ["simulation", "git", "kills", "postgres", "sync", "full-disk", "flips"];

const DEFAULTS = {
  seed: 1,
  runs: 20,
  steps: 60,
  branches: 14,
  kills: 1_000,
  writers: 8,
  fills: 20,
  flips: 1_000,
  minutes: 30,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: "string" }])),
});

export const trials = positionals.length > 0 ? positionals : TRIALS;
export const options = { ...DEFAULTS };
for (const [name, given] of Object.entries(values)) {
  if (!/^[1-9]\d*$/.test(given)) throw new Error(`--${name} takes a whole number above zero.`);
  options[name] = Number(given);
}
