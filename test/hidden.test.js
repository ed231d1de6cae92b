import { expect, test } from "vitest";
import { AGENT } from "./support/cli.js";
import { repository } from "./support/folders.js";
import { asHere, runHere } from "./support/in-process.js";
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
