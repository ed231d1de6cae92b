import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/folders.js";
import { bundleSource } from "../../test/support/source.js";
import { finished, installed, startChild } from "./child.ts";
import { stopTree } from "./stop-tree.mjs";

const node = (script, ...args) => startChild([process.execPath, "-e", script, ...args], ".");

test("no shell interprets a command's words", async () => {
  const words = ["a b", "$HOME", "%PATH%", "&& exit", '"'];
  const child = node("console.log(JSON.stringify(process.argv.slice(1)))", ...words);
  expect(JSON.parse(await text(child.stdout))).toEqual(words);
});

test.for([false, true])(
  "stopping a child stops what it started, detached: %s",
  async (detached) => {
    const grandchild = "console.log('ready'); setInterval(() => {}, 1000)";
    const options = JSON.stringify({ stdio: "inherit", detached });
    const child = node(
      `child_process.spawn(process.execPath, ["-e", process.argv[1]], ${options})`,
      grandchild,
    );
    await once(child.stdout, "data");
    stopTree(child.pid, "SIGTERM");
    // The grandchild holds the output open for as long as it lives.
    await once(child, "close");
    expect(child.exitCode).not.toBe(0);
  },
);

test("a daemon that keeps the output open does not hold up the end", async () => {
  const child = node(`
    const options = { stdio: "inherit", detached: true };
    const daemon = child_process.spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], options);
    daemon.unref();
    console.log(String(daemon.pid));`);
  const [[pid]] = await Promise.all([once(child.stdout, "data"), finished(child)]);
  expect(process.kill(Number(pid))).toBe(true);
});

test("for Windows, a batch file goes through cmd.exe with escaped words, and nothing else does", async () => {
  const folder = scratchFolder();
  for (const name of ["npm.cmd", "tool.exe"]) writeFileSync(join(folder, name), "");
  const script = `
    Object.defineProperty(process, "platform", { value: "win32" });
    const { launchOf } = await import(process.argv[1]);
    console.log(JSON.stringify(["npm", "tool", "absent"].map((name) => launchOf([name, "a&b"], "."))));`;
  const args = ["--input-type=module", "-e", script, await bundleSource("src/base/child.ts")];
  const env = { PATH: folder, PATHEXT: ".exe;.cmd" };
  const [npm, tool, absent] = JSON.parse(execFileSync(process.execPath, args, { env }));

  expect(npm).toMatchObject({ command: "cmd.exe", options: { windowsVerbatimArguments: true } });
  expect(npm.args.at(-1)).toMatch(/npm\.cmd.*a\^*&b/);
  expect(tool).toMatchObject({ command: "tool", args: ["a&b"] });
  expect(absent).toMatchObject({ command: "absent", args: ["a&b"] });
});

test("for Windows, our own programs come from PATH's folders and never from the current one", () => {
  const [empty, programs] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(programs, "git.exe"), "");
  const gitOn = (PATH) => installed("git", { platform: "win32", env: { PATH } });
  expect(gitOn(`.;;${empty};"${programs}"`)).toBe(join(programs, "git.exe"));
  expect(gitOn(`.;${empty}`)).toBe(join(empty, "git.exe"));
});
