import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { currentBuild, firstRelease } from "./support/first-release.js";
import { startCountersign } from "./support/mcp.js";
import { interleave } from "./support/measure.js";
import { cleanRun } from "./support/processes.js";
import { sentence } from "./support/sentence.js";

const FACTS = 200;
const WAITING = 30;
const ROUNDS = 100;

/** Daily work on this build and on the first release, each with a store that it filled itself. */
export default async function ({ folder }) {
  process.env.COUNTERSIGN_HOME = join(folder, "home");
  const first = await start(firstRelease(), join(folder, "first"));
  const current = await start(currentBuild, join(folder, "current"));
  const contests = [
    ["inbox, in the library", 1.5, ({ person }) => person.run("inbox")],
    [
      "comment over MCP",
      1.5,
      ({ mcp, proposal }, n) => mcp.call("comment", { proposal, message: sentence(n) }),
    ],
    ["context over MCP", 2.5, ({ mcp }, n) => mcp.call("context", { about: sentence(n) })],
    ["remember over MCP", 2.5, ({ mcp }, n) => mcp.call("remember", { text: sentence(-1 - n) })],
    ["start-up of `inbox`", 0.95, ({ command }) => command("inbox", "--limit", "1"), 15],
  ];
  const rows = [];
  try {
    for (const [name, atLeast, work, rounds = ROUNDS] of contests) {
      const ms = await interleave(
        { first: (n) => work(first, n), current: (n) => work(current, n) },
        { rounds },
      );
      rows.push({
        name: `${name}, times as fast as the first release`,
        ratio: ms.first / ms.current,
        atLeast,
        detail: `${ms.current.toFixed(1)} ms; ${ms.first.toFixed(1)} ms`,
      });
    }
  } finally {
    await Promise.all([first.close(), current.close()]);
  }
  return rows;
}

async function start(dist, cwd) {
  mkdirSync(cwd);
  const run = cleanRun(cwd, process.env.COUNTERSIGN_HOME);
  run("git", "init");
  writeFileSync(join(cwd, "README.md"), "Start\n");

  const { openCountersign } = await import(pathToFileURL(join(dist, "index.js")));
  const agent = await openCountersign({ cwd, actor: "agent:bench" });
  const person = await openCountersign({ cwd, actor: "person:bench@example.com" });
  let proposal;
  for (let n = 0; n < FACTS + WAITING; n++) {
    const { proposalId, revisionId } = await agent.run("remember", { text: sentence(n) });
    if (n < FACTS) await person.run("decide", { revision: revisionId, value: "accepted" });
    proposal = proposalId;
  }
  const cli = join(dist, "cli.cjs");
  const mcp = await startCountersign(cwd, cli);
  return {
    person,
    mcp,
    proposal,
    command: (...args) => run(process.execPath, cli, ...args),
    close: () => Promise.all([mcp.close(), agent.close(), person.close()]),
  };
}
