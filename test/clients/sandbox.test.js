import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { AGENT, as, CLI, PERSON } from "../support/cli.js";
import { repository, scratchFolder } from "../support/folders.js";
import { lacksClients } from "./machine.js";

const READ_ONLY = 'mount --bind -o ro .git .git && exec "$@"';

test.skipIf(lacksClients)("where .git is read-only, reads work and a write names MCP", async () => {
  const repo = repository({ "a.txt": "a\n" });
  repo.write({ "a.txt": "b\n" });
  const { proposalId, revisionId } = await as(repo.root, AGENT)("propose");
  const TMPDIR = scratchFolder();
  async function sandboxed(...args) {
    const command = ["sh", "-c", READ_ONLY, "sh", process.execPath, CLI, "--json", ...args];
    const env = { ...process.env, COUNTERSIGN_ACTOR: AGENT, TMPDIR };
    const { stdout } = spawn("unshare", ["--map-root-user", "--mount", ...command], {
      cwd: repo.root,
      env,
    });
    return JSON.parse(await text(stdout));
  }

  expect((await sandboxed("diff", proposalId)).patch).toContain("+b");
  expect((await sandboxed("context")).text).toContain("# Countersign context");
  expect((await sandboxed("comment", proposalId, "-m", "Done")).error).toMatchObject({
    code: "STORE_READ_ONLY",
    hint: expect.stringContaining("MCP tools"),
  });
  repo.write({ "a.txt": "c\n" });
  expect((await sandboxed("propose")).error.hint).toContain("MCP tools");

  // It opens a ledger that no process has open, and must still see what one writes later.
  const waited = sandboxed("wait", proposalId, "--timeout", "30");
  await expect.poll(() => readdirSync(TMPDIR).join(), { timeout: 20_000 }).toContain("views");
  await as(repo.root, PERSON)("accept", revisionId);
  expect((await waited).status).toBe("accepted");
  expect(readdirSync(TMPDIR).join()).not.toContain("views");
});
