import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { claudeCode, drivers } from "./drivers.js";
import { lacksClients, machine } from "./machine.js";

const [LOUD, SOFT] = ["# A farewell\n\n1. Shout it.\n", "# A farewell\n\n1. Say it softly.\n"];

describe.skipIf(lacksClients)("Claude Code's plan mode, in a terminal", () => {
  async function planning() {
    const here = machine();
    await here.countersign("setup", "claude-code", "--yes");
    claudeCode.trust(here);
    const line = "stty cols 120 rows 40; claude --permission-mode plan 'Plan a farewell'";
    const env = { ...claudeCode.env, TERM: "xterm", SHELL: "/bin/sh" };
    const run = here.start(["script", "--quiet", "--command", line, "/dev/null"], env);
    const [planFile] = /\/[\w./-]+\/plans\/[\w-]+\.md/.exec(await run.hear());
    async function present(plan) {
      await run.step(claudeCode.create(planFile, plan));
      run.reply({ tool: "ExitPlanMode", input: {} });
      return here.waiting();
    }
    return { person: here.person, run, present };
  }

  test("a plan waits for the person, comes back revised, and is approved with notes", async () => {
    const { person, run, present } = await planning();
    expect(await run.step(claudeCode.call("context", {}))).toContain("# Countersign context");

    const first = await present(LOUD);
    await person("request-changes", first.id, "-m", "Do not shout");
    expect(await run.hear()).toContain("Do not shout");

    const second = await present(SOFT);
    expect(second.id).toBe(first.id);
    await person("accept", second.revisionId, "-m", "Keep it short");
    const approval = await run.hear();
    expect(approval).toContain("approved your plan");
    expect(approval).toContain("Keep it short");
  });

  test("a plan that gets no decision is left to the client's own question", async () => {
    const { person, run, present } = await planning();
    await person("withdraw", (await present(LOUD)).id);
    const screen = () => stripVTControlCharacters(run.output()).replace(/\s/g, "");
    await expect.poll(screen, { timeout: 30_000 }).toContain("Wouldyouliketoproceed?");
  });
});

test.skipIf(lacksClients)("Gemini CLI, unattended, approves only an accepted plan", async () => {
  const client = drivers["gemini-cli"];
  const here = machine();
  const { person } = here;
  await here.countersign("setup", "gemini-cli", "--yes");
  client.trust(here);
  const run = here.start([...client.words("Plan a farewell"), "--approval-mode=plan"], client.env);
  run.stdin.end();
  await run.hear();
  async function present(plan) {
    await run.step(client.create("farewell.md", plan));
    run.reply({ tool: "exit_plan_mode", input: { plan_filename: "farewell.md" } });
    return here.waiting();
  }

  const store = here.env.COUNTERSIGN_STORE;
  const exit = () => run.step({ tool: "exit_plan_mode", input: { plan_filename: "farewell.md" } });
  await run.step(client.create("farewell.md", LOUD));
  renameSync(store, `${store}.aside`);
  writeFileSync(store, "");
  expect(await exit()).toContain("could not review the plan");
  rmSync(store);
  renameSync(`${store}.aside`, store);
  renameSync(here.command, `${here.command}.aside`);
  for (const crash of ["echo Broken >&2; exit 1", "kill -KILL $$"]) {
    writeFileSync(here.command, `#!/bin/sh\n${crash}\n`, { mode: 0o755 });
    expect(await exit()).toMatch(/blocked.*(Broken|Killed)/);
  }
  renameSync(`${here.command}.aside`, here.command);

  await person("withdraw", (await present("# A greeting\n")).id);
  expect(await run.hear()).toContain("got no decision");
  await person("request-changes", (await present(LOUD)).revisionId, "-m", "Do not shout");
  expect(await run.hear()).toContain("Do not shout");
  await person("accept", (await present(SOFT)).revisionId, "-m", "Keep it short");
  const [, planFile] = /Plan approved.*stored at: (\S+\.md)/.exec(await run.hear());
  expect(readFileSync(planFile, "utf8")).toMatch(/softly.*Keep it short/s);
});
