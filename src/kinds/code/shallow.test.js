import { execSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/folders.js";
import { openBranch } from "../../../test/support/rounds.js";
import { openTestStore, refusal } from "../../../test/support/store.js";

/** A clone of a branch with two unreviewed commits, which main has moved away from. */
async function cloneOfWork(...options) {
  const { repo, upstream } = await openBranch();
  upstream({ "c.txt": "c\n" });
  repo.git("rebase", "main");
  for (const text of ["one\n", "two\n"]) {
    repo.write({ "b.txt": text });
    repo.commit();
  }
  upstream({ "d.txt": "d\n" });
  repo.git("switch", "main");
  const cwd = scratchFolder();
  repo.git("clone", "--branch=work", ...options, pathToFileURL(repo.root).href, cwd);
  const { agent } = await openTestStore(cwd);
  const followHint = async (refused) => {
    const { hint } = await refused.catch((error) => error);
    execSync(/`(git .*?)`/.exec(hint)[1], { cwd, stdio: "pipe" });
  };
  return { agent, followHint };
}

const UNREVIEWED = { ok: false, commits: { length: 2 } };

test.each([[["--depth=1"]], [["--depth=2"]], [["--single-branch"]]])(
  "a clone made with %s is refused until the command that the refusal names has run",
  async (options) => {
    const { agent, followHint } = await cloneOfWork(...options);
    expect(await refusal(agent("gate"))).toMatch(/SHALLOW_CLONE|UNKNOWN_BASE/);
    expect(await refusal(agent("propose"))).toBe("UNKNOWN_BASE");
    await followHint(agent("gate"));
    expect(await agent("gate")).toMatchObject(UNREVIEWED);
    expect((await agent("propose")).files).toMatchObject([{ path: "b.txt" }]);
  },
);

test("both ends without the history between them settle nothing", async () => {
  const { agent, followHint } = await cloneOfWork("--depth=1", "--no-single-branch");
  for (const [operation, input] of [
    ["gate", { range: "origin/main..HEAD" }],
    ["gate", { range: "HEAD~..HEAD" }],
    ["propose", {}],
    ["propose", { base: "origin/main" }],
    ["propose", { range: "origin/main...HEAD" }],
    ["why", { path: "a.txt" }],
    ["why", { path: "a.txt", line: 1 }],
  ]) {
    expect(await refusal(agent(operation, input)), JSON.stringify(input)).toBe("SHALLOW_CLONE");
  }
  await followHint(agent("propose", { base: "origin/main" }));
  expect((await agent("propose", { base: "origin/main" })).files).toHaveLength(1);
});

test("a shallow clone that holds the whole range is enough", async () => {
  const { agent } = await cloneOfWork("--depth=3", "--no-single-branch");
  expect(await agent("gate")).toMatchObject(UNREVIEWED);
  expect(await agent("why", { path: "b.txt", line: 1 })).toMatchObject({ proposals: [] });
});
