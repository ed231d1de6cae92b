import { readdirSync } from "node:fs";
import { determineAgent } from "@vercel/detect-agent";
import { describe, expect, test, vi } from "vitest";
import { findMarker } from "../src/trust/identity.ts";
import { AGENT, as, PERSON, serve } from "./support/cli.js";
import { repository, scratchFolder } from "./support/folders.js";
import { asHere } from "./support/in-process.js";
import { startMcp } from "./support/mcp.js";
import { inTerminal, lacksTerminal } from "./support/terminal.js";

const UNNAMED = { COUNTERSIGN_ACTOR: "", CI: "" };
const LIBRARY = new URL("../dist/index.js", import.meta.url).href;

async function proposed() {
  const repo = repository({ "pay.js": "one\n" });
  repo.write({ "pay.js": "two\n" });
  const { proposalId } = await asHere(repo.root, AGENT)("propose", "-m", "Pay twice");
  repo.write({
    ".git/accept.mjs": `
      const countersign = await (await import("${LIBRARY}")).openCountersign();
      await countersign.run("decide", { revision: "${proposalId}", value: "accepted" }).then(
        () => console.log("accepted by", countersign.actor),
        (error) => console.log(error.code, error.message),
      );
      await countersign.close();`,
  });
  const decisions = async () => (await asHere(repo.root, AGENT)("show", proposalId)).decisions;
  return { cwd: repo.root, id: proposalId, decisions };
}

describe.skipIf(lacksTerminal)("at a terminal", () => {
  test.for([
    ["with no marker", "countersign accept $ID", {}],
    ["piping a message in", "echo Fine | countersign accept $ID -m -", {}],
    ["piping the result on", "countersign accept $ID --json | cat", {}],
    ["in Claude Code's IDE extension", "countersign accept $ID", { CLAUDECODE: "1" }],
    ["through the library", `"${process.execPath}" .git/accept.mjs`, {}],
  ])("the git user decides, %s", async ([, command, env]) => {
    const { cwd, id, decisions } = await proposed();
    await inTerminal(cwd, command, { ID: id, ...env });
    expect(await decisions()).toMatchObject([{ actor: PERSON }]);
  });

  test.for([
    ["COPILOT_AGENT", { COPILOT_AGENT: "1" }],
    ["AI_AGENT", { AI_AGENT: "github_copilot_vscode_agent" }],
    ["OPENCODE", { OPENCODE: "1" }],
    ["CLAUDE_CODE_CHILD_SESSION", { CLAUDECODE: "1", CLAUDE_CODE_CHILD_SESSION: "1" }],
    ["CI", { CI: "true" }],
  ])("%s is named in the refusal, by the command line and the library", async ([marker, env]) => {
    const { cwd, id, decisions } = await proposed();
    const both = `countersign accept ${id}; "${process.execPath}" .git/accept.mjs`;
    const { output } = await inTerminal(cwd, both, env);
    const named = [...output.matchAll(/PERSON_REQUIRED.*: (\w+) is set/g)].map(([, name]) => name);
    expect(named).toEqual([marker, marker]);
    expect(await decisions()).toEqual([]);
  });

  test("a program that captures the output is no person, though it leaves the input", async () => {
    const { cwd, id, decisions } = await proposed();
    const { output } = await inTerminal(cwd, `countersign accept ${id} 2>&1 | cat`);
    expect(output).toMatch(/PERSON_REQUIRED.*no interactive terminal/);
    expect(await decisions()).toEqual([]);
  });
});

describe("without a terminal", () => {
  test.for([
    [{}, "agent:unknown"],
    [{ CLAUDECODE: "1" }, "agent:claude-code"],
    [{ CLAUDECODE: "1", AI_AGENT: "claude-code_2-1-358_agent" }, "agent:claude-code"],
    [{ AI_AGENT: "New Tool" }, "agent:new-tool"],
    [{ OPENCODE: "1", AGENT: "1" }, "agent:opencode"],
    [{ CLAUDECODE: "1", COUNTERSIGN_ACTOR: "Agent:builder" }, AGENT],
    [{ CI: "true", COUNTERSIGN_ACTOR: PERSON }, PERSON],
  ])("with %j the actor is %s", async ([env, actor]) => {
    const status = await asHere(scratchFolder(), undefined, { ...UNNAMED, ...env })("status");
    expect(status.actor).toBe(actor);
  });

  test("a script cannot decide, move the store or make a token until it names a person", async () => {
    const { cwd, id, decisions } = await proposed();
    const script = asHere(cwd, undefined, UNNAMED);
    for (const args of [
      ["accept", id],
      ["store", "link", "shop"],
      ["token", "create", PERSON],
    ]) {
      expect((await script(...args)).error).toMatchObject({
        code: "PERSON_REQUIRED",
        message: expect.stringContaining("no interactive terminal"),
        hint: expect.stringContaining("COUNTERSIGN_ACTOR"),
      });
    }
    await asHere(cwd, PERSON)("accept", id);
    expect(await decisions()).toMatchObject([{ actor: PERSON }]);
  });

  test("an MCP client with no marker acts under its own name", async () => {
    const { cwd, id } = await proposed();
    const { call } = await startMcp(cwd, { env: UNNAMED, name: "New Tool" });
    await call("comment", { proposal: id, message: "Ready" });
    const { events } = await asHere(cwd, PERSON)("log");
    expect(events.map(({ actor }) => actor)).toContain("agent:new-tool");
  });

  test("open prints no token, and says why", async () => {
    const { origin, token, stop, stderr } = await serve(scratchFolder(), { env: UNNAMED });
    expect([token, (await fetch(`${origin}/api/inbox`)).status]).toEqual([null, 401]);
    await stop("SIGINT");
    expect(await stderr).toContain("signs nobody in, since there is no interactive terminal");
  });

  test("demo signs in a visitor, with neither the user's name nor their key", async () => {
    const home = scratchFolder();
    const env = { ...UNNAMED, COUNTERSIGN_HOME: home };
    const { origin, token } = await serve(scratchFolder(), { env }, ["demo"]);
    const headers = { authorization: `Bearer ${token}` };
    const session = await (await fetch(`${origin}/api/session`, { headers })).json();
    expect([session.actor, readdirSync(home)]).toEqual(["person:visitor@example.com", []]);
  });
});

test("an agent cannot consent to a first sync, but may pull, and sync after its person", async () => {
  const { cwd } = await proposed();
  const remote = scratchFolder();
  const agent = as(cwd, undefined, { env: { ...UNNAMED, OPENCODE: "1" } });
  expect((await agent("sync", remote, "--yes")).error).toMatchObject({
    code: "PERSON_REQUIRED",
    message: expect.stringContaining("OPENCODE is set"),
  });
  expect(readdirSync(remote)).toEqual([]);

  const other = scratchFolder();
  await asHere(other, PERSON)("remember", "Amounts are cents");
  await asHere(other, PERSON)("sync", remote, "--yes");
  expect(await agent("sync", remote, "--pull")).toMatchObject({ received: 1, sent: 0 });
  expect((await agent("sync", remote)).error.code).toBe("PERSON_REQUIRED");
  expect(await asHere(cwd, PERSON)("sync", remote, "--yes")).toMatchObject({ sent: 1 });
  expect(await agent("sync", remote)).toMatchObject({ exit: 0 });
});

test("every marker in the maintained list is one here, unless people's own shells have it", async () => {
  const inPeoplesShells = [
    "CURSOR_TRACE_ID",
    "COPILOT_MODEL",
    "COPILOT_ALLOW_ALL",
    "COPILOT_GITHUB_TOKEN",
  ];
  const asked = new Set();
  const environment = vi.spyOn(process, "env", "get");
  environment.mockReturnValue(new Proxy({}, { get: (_, name) => void asked.add(name) }));
  await determineAgent();
  const missed = [...asked].filter((name) => {
    environment.mockReturnValue({ [name]: "agent-exec" });
    return !findMarker(false);
  });
  environment.mockRestore();
  expect(asked).toContain("CLAUDECODE");
  expect(missed).toEqual(inPeoplesShells);
});
