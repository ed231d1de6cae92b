import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { currentBuild, firstRelease } from "./support/first-release.js";
import { percentile } from "./support/measure.js";
import { cleanRun } from "./support/processes.js";
import { sentence } from "./support/sentence.js";

const [FILES, FACTS_A_FILE, LINES] = [200, 5, 200];
const FACTS = FILES * FACTS_A_FILE;

/** One sweeping edit, such as a rename, changes the line that each fact cites. */
export default async function ({ folder }) {
  process.env.COUNTERSIGN_HOME = join(folder, "home");
  const first = await withFacts(firstRelease(), join(folder, "first"));
  const current = await withFacts(currentBuild, join(folder, "current"));
  const rows = [];
  for (const [args, atLeast, isRight] of [
    [["inbox"], 8, ({ waiting }) => waiting === FACTS],
    [["context", "--about", sentence(7)], undefined, (told) => /stale/i.test(JSON.stringify(told))],
  ]) {
    const [before, now] = [await first(args, isRight, 1), await current(args, isRight, 3)];
    rows.push({
      name: `\`${args[0]}\` as ${FACTS.toLocaleString("en")} facts go stale, times as fast as the first release`,
      ratio: before / now,
      atLeast,
      detail: `${now.toFixed(0)} ms; ${before.toFixed(0)} ms`,
    });
  }
  return rows;
}

/** Returns a function that gives the median time of a command that follows such an edit. */
async function withFacts(dist, cwd) {
  mkdirSync(cwd);
  const run = cleanRun(cwd, process.env.COUNTERSIGN_HOME);
  let edits = 0;
  const write = () => {
    for (let file = 0; file < FILES; file++) {
      const lineOf = (_, n) =>
        `const line${n} = ${n % 40 === 20 ? `read${edits}` : "say"}("${sentence(file * LINES + n)}");\n`;
      writeFileSync(join(cwd, `file${file}.js`), Array.from({ length: LINES }, lineOf).join(""));
    }
    edits++;
    // A file that was written just now is looked at again by the next command.
    return sleep(100);
  };
  await write();
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
  for (const args of [["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Start"]])
    run("git", ...identity, ...args);

  const { openCountersign } = await import(pathToFileURL(join(dist, "index.js")));
  const agent = await openCountersign({ cwd, actor: "agent:bench" });
  const person = await openCountersign({ cwd, actor: "person:bench@example.com" });
  for (let n = 0; n < FACTS; n++) {
    const cite = [`file${n % FILES}.js:${21 + 40 * Math.floor(n / FILES)}`];
    const { revisionId } = await agent.run("remember", { text: sentence(n), cite });
    await person.run("decide", { revision: revisionId, value: "accepted" });
  }
  await person.run("inbox");
  await agent.run("context");
  await Promise.all([agent.close(), person.close()]);

  return async (args, isRight, rounds) => {
    const times = [];
    while (times.length < rounds) {
      await write();
      const start = performance.now();
      const answer = run(process.execPath, join(dist, "cli.cjs"), ...args, "--json");
      times.push(performance.now() - start);
      if (!isRight(JSON.parse(answer))) throw new Error(`${args[0]} missed the stale facts.`);
    }
    return percentile(50)(times);
  };
}
