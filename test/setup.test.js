import { execFileSync, execSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { as, CLI, PERSON, run } from "./support/cli.js";
import { repository, scratchFolder } from "./support/folders.js";
import { asHere } from "./support/in-process.js";
import { startMcp } from "./support/mcp.js";

/** A project, a home with Claude Code's folder, and a PATH that holds git and Node alone. */
function machine() {
  const repo = repository({ "src/a.txt": "a\n" });
  const [home, bin] = [scratchFolder(), scratchFolder()];
  mkdirSync(join(home, ".claude"));
  symlinkSync(process.execPath, join(bin, "node"));
  const gitFolder = execFileSync("git", ["--exec-path"], { encoding: "utf8" }).trim();
  const env = { HOME: home, USERPROFILE: home, PATH: [bin, gitFolder].join(delimiter) };
  const json = (path) => JSON.parse(readFileSync(join(repo.root, path), "utf8"));
  return { repo, bin, env, json, countersign: as(join(repo.root, "src"), PERSON, { env }) };
}

test("setup shows its changes, and makes none until it is told to", async () => {
  const { repo, env } = machine();
  const countersign = asHere(repo.root, PERSON);
  const { exitCode, stderr } = await run(repo.root, ["setup"], { env });
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/Claude Code.*create \.mcp\.json.*"mcpServers".*--yes/s);
  expect(await countersign("setup", "VS Code", "--dry-run")).toMatchObject({
    clients: ["vscode"],
    applied: false,
    exit: 0,
  });
  expect((await countersign("setup", "emacs")).error.hint).toContain("gemini-cli");
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("with --yes, setup names the files and leaves out their lines", async () => {
  const { repo, env } = machine();
  const { stderr } = await run(repo.root, ["setup", "--yes"], { env });
  expect(stderr).toMatch(/^For Claude Code in .*:\n(create .*\n){3}$/);
});

test("setup refuses the home folder, and says what a folder outside git lacks", async () => {
  const { env } = machine();
  const atHome = await run(env.HOME, ["setup", "--yes"], { env });
  expect(atHome).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("home folder") });
  expect(existsSync(join(env.HOME, ".claude/settings.json"))).toBe(false);
  const plain = await run(scratchFolder(), ["setup", "--yes"], { env });
  expect(plain).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("not a git repo") });
});

test.for([
  ["on one line", (settings) => JSON.stringify(settings)],
  ["with a BOM and CRLF", (settings) => `\ufeff${JSON.stringify(settings)}\r\n`],
  ["indented", (settings) => JSON.stringify(settings, null, 4)],
])("setup shows no other server's token from settings saved %s", async ([, saved]) => {
  const { repo } = machine();
  repo.write({ ".mcp.json": saved({ mcpServers: { other: { env: { TOKEN: "hunter2" } } } }) });
  const { changes } = await asHere(repo.root, PERSON)("setup", "claude-code", "--dry-run");
  expect(changes[0].lines[0]).toBe('+     "countersign": {');
  expect(JSON.stringify(changes)).not.toContain("hunter2");
});

test.for([
  ["from a clone", false],
  ["from PATH", true],
])("the server and the hook that setup registers start %s", async ([, isOnPath]) => {
  const { repo, bin, env, json, countersign } = machine();
  if (isOnPath) symlinkSync(CLI, join(bin, "countersign"));
  expect(await countersign("setup", "--yes")).toMatchObject({ portable: isOnPath, exit: 0 });

  const entry = json(".mcp.json").mcpServers.countersign;
  expect(JSON.stringify(entry).includes("/")).toBe(!isOnPath);
  const { text } = await startMcp(repo.root, { ...entry, env });
  expect(await text("search", { text: "anything" })).toMatch(/^Nothing/);

  const [{ command }] = json(".claude/settings.json").hooks.SessionStart[0].hooks;
  const printed = execSync(command, { cwd: repo.root, env: { ...process.env, ...env } });
  expect(JSON.parse(printed).hookSpecificOutput.additionalContext).toContain("`propose`");

  await asHere(repo.root)("setup", "--remove", "--yes");
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(existsSync(join(repo.root, ".claude"))).toBe(false);
});

test("doctor says what keeps a client from running the loop", async () => {
  const { repo, bin, env, countersign } = machine();
  const problems = async () => (await countersign("doctor")).problems.map(({ code }) => code);
  repo.write({
    ".mcp.json": '{"mcpServers":{"countersign":{"command":"countersign","args":["mcp"]}}}',
    ".claude/settings.json":
      '{"hooks":{"SessionStart":[{"hooks":[{"command":"countersign hook claude-code"}]}]}}',
  });
  expect(await problems()).toEqual([
    "CLIENT_OUTDATED",
    "CLIENT_PROGRAM_MISSING",
    "CLIENT_UNTRUSTED",
  ]);

  symlinkSync(CLI, join(bin, "countersign"));
  await countersign("setup", "--guard", "--yes");
  const projects = {
    [realpathSync(repo.root).replaceAll("\\", "/")]: { hasTrustDialogAccepted: true },
  };
  writeFileSync(join(env.HOME, ".claude.json"), JSON.stringify({ projects }));
  expect(await problems()).toEqual([]);
});
