import { execFileSync } from "node:child_process";
import { chmodSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { AGENT, run } from "./support/cli.js";
import { scratchFolder } from "./support/folders.js";
import { startMcp } from "./support/mcp.js";
import { numbered, openBranch } from "./support/rounds.js";

/** A `git` that kills its caller once it has run the command in KILL_AFTER. */
function killingGit() {
  const folder = scratchFolder();
  const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const script = `#!/bin/sh
case " $* " in *" $KILL_AFTER "*) '${real}' "$@"; kill -9 $PPID; exit;; esac
exec '${real}' "$@"\n`;
  writeFileSync(join(folder, "git"), script);
  chmodSync(join(folder, "git"), 0o755);
  return `${folder}${delimiter}${process.env.PATH}`;
}

test("a stack proposed over MCP lands whole, however often landing is killed", async () => {
  const { repo, cwd, decide } = await openBranch();
  for (const line of [3, 9, 20]) {
    repo.write({ "a.txt": numbered({ [line]: "edited" }), [`${line}.txt`]: "new\n" });
    repo.commit(`Edit line ${line}`);
  }
  const { call } = await startMcp(cwd, { env: { COUNTERSIGN_ACTOR: AGENT } });
  const { proposals } = await call("propose", { stack: true });
  expect(proposals[2].restsOn).toBe(proposals[1].proposalId);
  for (const each of proposals) await decide(each, "accepted");
  repo.git("switch", "main");

  const PATH = killingGit();
  const commitsLeftAfter = async (KILL_AFTER) => {
    const args = ["land", "--all", "--", "true"];
    expect((await run(cwd, args, { env: { PATH, KILL_AFTER } })).exitCode).toBe(null);
    return Number(repo.git("rev-list", "--count", "HEAD")) - 1;
  };
  expect(await commitsLeftAfter("clean")).toBe(0);
  expect(await commitsLeftAfter("read-tree")).toBe(0);
  expect(await commitsLeftAfter("update-ref")).toBe(1);
  const last = await run(cwd, ["land", "--all", "--", "true"]);
  expect(last).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("2 of 2 proposals") });
  expect([repo.git("diff", "main", "work"), repo.git("status", "--short")]).toEqual(["", ""]);
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
  expect((await call("show", { id: proposals[2].proposalId })).landed.branch).toBe("main");
});
