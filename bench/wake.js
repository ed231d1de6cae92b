import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { importSource } from "../test/support/source.js";
import { startCountersign } from "./support/mcp.js";

const { invokeNamed, openStore } = await importSource(
  "src/doors/operations/open.ts",
  "src/doors/operations/registry.ts",
);

const ROUNDS = 20;
const ALLOWED_MS = 250;
const IDLE_SECONDS = 10;

export default async function ({ folder: cwd }) {
  process.env.COUNTERSIGN_HOME = join(cwd, "home");
  const workspace = await openStore(cwd);
  const as = (actor) => (name, input) => invokeNamed(name, { workspace, cwd, actor }, input);
  const [agent, person] = [as("agent:bench"), as("person:reviewer@example.com")];
  const propose = async (text) => (await agent("remember", { text })).proposalId;
  const server = await startCountersign(cwd);
  try {
    const delays = [];
    for (let round = 0; round < ROUNDS; round++) {
      const proposal = await propose(`Fact ${round}`);
      const waiting = server.call("wait", { proposal });
      // Another moment each round, so that the decision falls anywhere between two polls.
      await sleep(200 + round * 7);
      await person("decide", { revision: proposal, value: "accepted" });
      const decidedAt = performance.now();
      if (JSON.parse(await waiting).status !== "accepted") throw new Error("It woke undecided.");
      delays.push(performance.now() - decidedAt);
    }
    delays.sort((a, b) => a - b);

    // The same wait in this process, where its CPU time can be read on every platform.
    const proposal = await propose("Nobody reviews this");
    await sleep(2_000);
    const before = process.cpuUsage();
    await agent("feedback", { proposal, timeout: IDLE_SECONDS });
    const { user, system } = process.cpuUsage(before);
    const cpuMs = (user + system) / 1000;
    return [
      {
        name: `slowest of ${ROUNDS} wakes over MCP, against ${ALLOWED_MS} ms`,
        ratio: delays.at(-1) / ALLOWED_MS,
        atMost: 1,
        detail: `${delays.at(-1).toFixed(0)} ms; median ${delays[ROUNDS / 2].toFixed(0)} ms`,
      },
      {
        name: "percent of one core used while waiting",
        ratio: cpuMs / (IDLE_SECONDS * 10),
        atMost: 1,
        detail: `${cpuMs.toFixed(0)} ms in ${IDLE_SECONDS} s`,
      },
    ];
  } finally {
    await server.close();
    await workspace.close();
  }
}
