import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { createMcpServer } from "../src/doors/mcp/server.ts";
import { AGENT } from "./support/cli.js";
import { repository } from "./support/folders.js";
import { asHere, runHere } from "./support/in-process.js";
import { connect } from "./support/mcp.js";
import { openRunStore, TASK } from "./support/runs.js";
import { openTestStore } from "./support/store.js";
import { inTerminal, lacksTerminal } from "./support/terminal.js";

const EMOJI = "❤️‍🔥 🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}";
const TEXT = `Pay\u{e0068}\u{e0069} now\ufe01\u{e0158} ${EMOJI}`;
const SPELLED = `Pay\\u{e0068}\\u{e0069} now\\ufe01\\u{e0158} ${EMOJI}`;

async function proposed() {
  const repo = repository({ "pay.txt": "" });
  repo.write({ "pay.txt": `${TEXT}\n` });
  const [cwd, agent] = [repo.root, asHere(repo.root, AGENT)];
  const change = await agent("propose", "-m", "Pay");
  return {
    cwd,
    agent,
    change: change.proposalId,
    fact: (await agent("remember", TEXT)).proposalId,
  };
}

test.skipIf(lacksTerminal)("a diff in a terminal spells out hidden characters", async () => {
  const { cwd, change } = await proposed();
  expect((await inTerminal(cwd, `countersign diff ${change}`)).output).toContain(`+${SPELLED}`);
});

test("a fact spells them out; a piped patch and JSON stay exact, and still show them", async () => {
  const { cwd, change, fact } = await proposed();
  expect((await runHere(cwd, ["fact", "compare", fact])).stdout).toContain(SPELLED);
  const piped = await runHere(cwd, ["diff", change]);
  expect(piped.stdout).toContain(`+${TEXT}`);
  expect(piped.stderr).toContain(`has hidden characters: +${SPELLED}`);
  const { stdout } = await runHere(cwd, ["diff", change, "--json"]);
  expect(stdout).toContain("Pay\\udb40\\udc68");
  expect(JSON.parse(stdout).patch).toContain(TEXT);
});

test("no model is given them, and emoji reach it whole", async () => {
  const { cwd, change, fact } = await proposed();
  const { workspace, agent, person } = await openTestStore(cwd);
  await person("decide", { revision: fact, value: "accepted" });
  await person("decide", { revision: change, value: "needs_changes", message: TEXT });
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await createMcpServer({ workspace, cwd, actor: AGENT }, { local: true }).connect(ours);
  const mcp = await connect(theirs);
  const runs = await openRunStore();
  const echo = "JSON.stringify({ body: require('fs').readFileSync(0, 'utf8') })";
  await runs.person("runner.add", { name: "echo", kind: "command", command: ["node", "-p", echo] });
  const parts = [...TASK.parts, { role: "note", addedBy: "person", text: TEXT }];

  for (const given of [
    await agent("context"),
    await agent("feedback", { proposal: change, timeout: 0 }),
    JSON.parse((await runHere(cwd, ["hook", "codex"])).stdout),
    await mcp.text("context", {}),
    await mcp.text("show", { id: change, diff: true }),
    (await runs.run("echo", { parts })).made.body,
  ]) {
    expect(JSON.stringify(given)).toContain(`Pay now ${EMOJI}`);
    expect(JSON.stringify(given)).not.toMatch(/\u{e0068}|\u{e0158}/u);
  }
});
