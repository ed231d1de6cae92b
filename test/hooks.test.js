import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeInBrowser, openPage } from "./support/browser.js";
import { as, PERSON, run, serve } from "./support/cli.js";
import { repository, scratchFolder } from "./support/folders.js";
import { startMcp } from "./support/mcp.js";

/** Runs the hook as Claude Code does, and gives what it printed. */
const conversation = (cwd, session_id, env) => async (hook_event_name, fields) => {
  const input = JSON.stringify({ hook_event_name, session_id, cwd, model: "model-1", ...fields });
  const { exitCode, stdout } = await run(cwd, ["hook", "claude-code"], { input, env });
  expect(exitCode).toBe(0);
  return stdout ? JSON.parse(stdout) : undefined;
};

test("hooks and the agent's own tools share one proposal, from the worktree that it entered", async () => {
  const repo = repository({ "a.txt": "one\n" });
  const person = as(repo.root, PERSON);
  const hook = conversation(repo.root, "first");
  const { call } = await startMcp(repo.root, { name: "claude-code" });
  repo.write({ "mine.txt": "the person's\n" });
  await hook("UserPromptSubmit", { prompt: "Count on" });
  repo.git("worktree", "add", "-b", "task", ".claude/worktrees/task");
  const cwd = join(repo.root, ".claude/worktrees/task");
  await hook("PreToolUse", { cwd, tool_name: "Bash", tool_input: { command: "make" } });
  writeFileSync(join(cwd, "a.txt"), "two\n");
  const { proposalId, files } = await call("propose", { title: "Count" });
  expect(files).toEqual(["modified a.txt"]);
  writeFileSync(join(cwd, "a.txt"), "three\n");
  expect((await hook("Stop", { cwd })).systemMessage).toContain(proposalId.slice(0, 8));
  expect((await person("inbox")).items).toMatchObject([
    { id: expect.stringContaining(proposalId), title: "Count" },
  ]);

  const { revisions } = await person("show", proposalId);
  await person("accept", revisions[1].id);
  const { stdout } = await run(cwd, ["why", "a.txt:1"]);
  expect(stdout).toContain("agent:claude-code, model-1, conversation first");
});

test("two servers in one checkout keep their own proposals, and one proposes a new document", async () => {
  const repo = repository({ "a.txt": "one\n" });
  const [one, other] = [await startMcp(repo.root), await startMcp(repo.root)];
  repo.write({ "a.txt": "two\n" });
  const first = await one.call("propose");
  repo.write({ "b.txt": "new\n" });
  expect((await other.call("propose")).proposalId).not.toBe(first.proposalId);
  repo.write({ "a.txt": "three\n" });
  expect(await one.call("propose")).toMatchObject({
    proposalId: first.proposalId,
    revisionNumber: 2,
  });
  expect(
    await one.call("propose_edit", { title: "Design", body: "Keep it small.\n" }),
  ).toMatchObject({
    title: "Design",
    status: "open",
  });
});

test("--plan takes a file from anywhere, and the same file revises its proposal", async () => {
  const agent = as(repository({ "a.txt": "one\n" }).root, "agent:builder");
  const file = join(scratchFolder(), "plan.md");
  writeFileSync(file, "\uFEFF# Retry\r\n\r\nOnce.\r\n");
  const { proposalId, title } = await agent("propose", "--plan", file);
  expect(title).toBe("Retry");
  writeFileSync(file, "# Retry\n\nTwice.\n");
  const waited = await agent("review", "--plan", file, "--no-browser", "--timeout", "0");
  expect(waited).toMatchObject({ id: proposalId, kind: "document", revisions: [{}, {}], exit: 4 });
  expect((await agent("propose", "--plan", file, "--staged")).exit).toBe(2);
});

test("a hook whose store is broken says so once, and one before a tool does not notice", async () => {
  const { root } = repository({ "a.txt": "one\n" });
  const hook = conversation(root, "broken", { COUNTERSIGN_STORE: join(root, "a.txt") });
  expect(
    await hook("PreToolUse", { tool_name: "Bash", tool_input: { command: "ls" } }),
  ).toBeUndefined();
  expect((await hook("UserPromptSubmit")).systemMessage).toContain("goes on without it");
  expect(await hook("UserPromptSubmit")).toBeUndefined();
  const garbled = await run(root, ["hook", "claude-code"], { input: "{" });
  expect(garbled).toMatchObject({ exitCode: 0, stdout: "" });
});

describeInBrowser("a plan", () => {
  test("opens for the person alone, and its second round marks what changed", async () => {
    const { root } = repository({ "a.txt": "one\n" });
    const person = as(root, PERSON);
    const [BROWSER, opened] = ["browser", "opened"].map((name) => join(scratchFolder(), name));
    writeFileSync(
      BROWSER,
      `#!/bin/sh\nprintf %s "$1" > ${opened}.new && mv ${opened}.new ${opened}\n`,
    );
    chmodSync(BROWSER, 0o755);
    const hook = conversation(root, "7f3a9c1e-planning", { BROWSER });
    const present = (plan) =>
      hook("PreToolUse", { tool_name: "ExitPlanMode", tool_input: { plan } });

    const first = present("# Retry\n\n1. Cap the retries.\n");
    await expect.poll(() => existsSync(opened), { timeout: 30_000 }).toBe(true);
    const url = new URL(readFileSync(opened, "utf8"));
    await person("request-changes", url.pathname.split("/").at(-1), "-m", "Test it too.");
    const refused = JSON.stringify(await first);
    expect(refused).toMatch(/"deny".*Test it too/);
    expect(refused).not.toContain(url.searchParams.get("token"));

    const { origin, token } = await serve(root, {}, ["open"]);
    const second = present("# Retry\n\n1. Cap the retries.\n2. Test the cap.\n");
    const shown = () => person("show", url.pathname.split("/").at(-1));
    await expect
      .poll(async () => (await shown()).revisions.length, { timeout: 30_000, interval: 1000 })
      .toBe(2);
    const page = await openPage(`${origin}${url.pathname}?token=${token}`);
    await page.getByText("model-1, conversation planning").waitFor();
    await page.locator(".changes-since", { hasText: "2. Test the cap." }).waitFor();
    await person("accept", (await shown()).revisionId);
    expect((await second).hookSpecificOutput.permissionDecision).toBe("allow");
  });
});
