import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { AGENT, run } from "../../../test/support/cli.js";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { limits } from "../../base/limits.ts";

const script = (source, ...args) => [process.execPath, "-e", source, ...args];

async function proposed() {
  const repo = repository({ a: "1\n", ".gitignore": "*.log\n" });
  repo.write({ a: "2\n" });
  const { agent, workspace } = await openTestStore(repo.root);
  const { proposalId } = await agent("propose");
  const recorded = async () => (await agent("proposal", { id: proposalId })).checks;
  const check = (command, caller) => agent("check", { proposal: proposalId, command }, caller);
  return { repo, workspace, proposalId, check, recorded };
}

test("a check keeps its output and exit code, and no shell reads its arguments", async () => {
  const { check, recorded } = await proposed();
  const lines = [];
  const command = script("console.error(process.argv[1]); process.exitCode = 3", "$HOME; *");
  const result = await check(command, { report: (line) => lines.push(line) });
  expect(result).toMatchObject({ exitCode: 3, observed: true, note: null });
  expect(lines).toEqual(["$HOME; *"]);
  expect(await recorded()).toMatchObject([{ output: "$HOME; *\n", exitCode: 3 }]);
});

test("it is observed only while the files are the revision's, committed or not", async () => {
  const { repo, check } = await proposed();
  const writing = (name, text) => check(script(`fs.writeFileSync("${name}", "${text}\\n")`));
  const unobserved = (note) => ({ observed: false, note: expect.stringMatching(note) });
  repo.commit();
  expect((await writing("ignored.log", "x")).observed).toBe(true);
  expect(await writing("a", "3")).toMatchObject(unobserved(/^After .* in a\.$/));
  expect(await writing("a", "2")).toMatchObject(unobserved(/^Before .* in a\.$/));
  expect(await writing("stray", "x")).toMatchObject(unobserved(/^After .* in stray\.$/));
  expect(await check(script(""), { cwd: scratchFolder() })).toMatchObject(unobserved(/not inside/));
});

test("an edit that git overlooks, or one inside a submodule, keeps it from being observed", async () => {
  const { repo, check } = await proposed();
  const noted = async () => (await check(script(""))).note;
  for (const flag of ["assume-unchanged", "skip-worktree"]) {
    repo.git("update-index", `--${flag}`, ".gitignore");
    expect(await noted()).toBe(null);
    repo.write({ ".gitignore": "*.log\nedited\n" });
    expect(await noted()).toMatch(/in \.gitignore\.$/);
    repo.git("update-index", `--no-${flag}`, ".gitignore");
    repo.git("restore", ".gitignore");
  }

  repo.git("clone", repository({ lib: "1\n" }).root, "sub");
  const { agent } = await openTestStore(repo.root);
  await agent("propose");
  expect(await noted()).toBe(null);
  repo.write({ "sub/lib": "2\n" });
  expect(await noted()).toMatch(/in sub\.$/);
});

test("a command that cannot start, or is interrupted, records nothing", async () => {
  const { check, recorded } = await proposed();
  expect(await refusal(check(["no-such-program"]))).toBe("COMMAND_NOT_STARTED");
  expect(await refusal(check(["./a/b"]))).toBe("COMMAND_NOT_STARTED");
  expect(await refusal(check([]))).toBe("INVALID_INPUT");
  const stop = new AbortController();
  const endless = script("console.log('ready'); setInterval(() => {}, 1000)");
  const caller = { signal: stop.signal, report: () => stop.abort() };
  expect(await refusal(check(endless, caller))).toBe("INTERRUPTED");
  expect(await recorded()).toEqual([]);
});

test("a command that a signal ends has failed", async () => {
  const { check, recorded } = await proposed();
  await check(script("process.kill(process.pid, 'SIGKILL')"));
  expect(await recorded()).toMatchObject([
    { exitCode: 137, output: expect.stringContaining("SIGKILL") },
  ]);
});

test("a daemon that the command leaves behind does not hold the check", async () => {
  const { check } = await proposed();
  const daemon = `const child = child_process.spawn(process.execPath,
    ["-e", "setTimeout(() => {}, 120000)"], { stdio: "inherit" });
    child.unref(); console.log(child.pid)`;
  let pid;
  onTestFinished(() => void process.kill(pid));
  const result = await check(script(daemon), { report: (line) => (pid = Number(line)) });
  expect(result.exitCode).toBe(0);
});

test("a long output keeps its start and its end", async () => {
  const { check, recorded, workspace } = await proposed();
  await check(script("console.log('start' + '.'.repeat(5 * 2 ** 20) + 'end')"));
  const output = await workspace.ledger.text((await recorded())[0].outputRef);
  expect(output.replaceAll(".", "")).toBe("start\n[4 MB left out]\nend\n");
  expect(output.length).toBeLessThanOrEqual(limits.checkOutputBytes);
});

test("a repeated request does not run the command again", async () => {
  const { repo, check } = await proposed();
  const counting = () => check(script("fs.appendFileSync('runs.log', 'x')"), { requestId: "once" });
  expect(await counting()).toEqual(await counting());
  expect(readFileSync(join(repo.root, "runs.log"), "utf8")).toBe("x");
});

test("the command line exits 1 for a recorded failure, and keeps its JSON clean", async () => {
  const { repo, proposalId } = await proposed();
  const failing = script("console.log(process.argv[1]); process.exit(1)", "--", "--json");
  const checking = (...flags) =>
    run(repo.root, ["check", proposalId, ...flags, "--", ...failing], { actor: AGENT });
  expect(await checking()).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("failed with exit code 1"),
    stderr: "--json\n",
  });
  const { stdout } = await checking("--json");
  expect(JSON.parse(stdout)).toMatchObject({ exitCode: 1, observed: true });
  const passing = await run(repo.root, ["check", proposalId, "--", "git", "status"]);
  expect(passing.exitCode).toBe(0);
});
