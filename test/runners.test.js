import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { LEASE_MS } from "../src/runners/lease.ts";
import { as, PERSON, run, serve, start } from "./support/cli.js";
import { modelServer, wire } from "./support/model-server.js";
import { openTestStore } from "./support/store.js";

const EXAMPLE = fileURLToPath(new URL("../docs/examples/replace-runner.js", import.meta.url));
const PATIENTLY = { timeout: 20_000 };

async function withDocument() {
  const store = await openTestStore();
  const cli = as(store.cwd, PERSON);
  writeFileSync(join(store.cwd, "plan.md"), "We ship on Friday.\n");
  const { documentId } = await cli("doc", "import", "plan.md");
  const latestRun = async () => (await store.person("run.list")).runs[0];
  return { ...store, cli, documentId, latestRun };
}

test("the documented process runner proposes an edit", async () => {
  const { cli, cwd, documentId, latestRun } = await withDocument();
  await cli("runner", "add", "replace", "--", process.execPath, EXAMPLE);
  const instruction = 'Replace "Friday" with "Monday"';
  const { proposalId } = await cli(
    "doc",
    "run",
    documentId,
    "-m",
    instruction,
    "--runner",
    "replace",
  );
  await cli("accept", proposalId);
  expect((await cli("doc", "show", documentId)).body).toBe("We ship on Monday.\n");
  const { stdout } = await run(cwd, ["run", "show", (await latestRun()).runId]);
  expect(stdout).toMatch(/succeeded.*replace-runner 1\.0.*Selected.*Added by Countersign/s);
});

test("the built program reaches a model, and prints nothing but its result", async () => {
  const { cli, documentId } = await withDocument();
  const answer = JSON.stringify({ summary: "Sooner", body: "We ship today.\n" });
  const { url } = await modelServer((response) =>
    response.end(wire["openai-compatible"].stream(answer).join("")),
  );
  await cli("runner", "add", "local", "--url", url, "--model", "small");
  const { proposalId } = await cli("doc", "run", documentId, "-m", "Sooner", "--runner", "local");
  expect(await cli("show", proposalId)).toMatchObject({ title: "Sooner", status: "open" });
});

describe.skipIf(process.platform === "win32")("a run whose holder is stopped", () => {
  const isAlive = (pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout);

  async function withStuckRunner() {
    const store = await withDocument();
    const file = join(store.cwd, "pids");
    const command = ["sh", "-c", `trap '' TERM INT; sleep 60 & echo $$ $! >> '${file}'; wait`];
    await store.person("runner.add", { name: "stuck", kind: "command", command });
    const pids = () => (existsSync(file) && readFileSync(file, "utf8").match(/\d+/g)) || [];
    const untilAlive = (count) =>
      expect.poll(() => pids().filter(isAlive).length, PATIENTLY).toBe(count);
    const args = ["doc", "run", store.documentId, "-m", "Go", "--runner", "stuck", "--key", "k"];
    return { ...store, pids, untilAlive, args };
  }

  test("by SIGKILL leaves no process, shows as crashed and is not replayed", async () => {
    const { cwd, cli, args, pids, untilAlive, latestRun } = await withStuckRunner();
    const holder = start(cwd, args, { actor: PERSON });
    await untilAlive(2);
    holder.kill("SIGKILL");
    await untilAlive(0);
    vi.setSystemTime(Date.now() + LEASE_MS + 1);
    onTestFinished(() => vi.useRealTimers());
    expect((await latestRun()).status).toBe("crashed");
    expect(await cli(...args)).toMatchObject({ exit: 1, error: { code: "RUN_CRASHED" } });
    expect(pids()).toHaveLength(2);
  });

  test("by Ctrl-C is cancelled", async () => {
    const { cwd, args, untilAlive, latestRun } = await withStuckRunner();
    const holder = start(cwd, args, { actor: PERSON });
    await untilAlive(2);
    holder.kill("SIGINT");
    await once(holder, "exit");
    await untilAlive(0);
    expect((await latestRun()).status).toBe("cancelled");
  });

  test("in the workbench is cancelled, from another process or by its own end", async () => {
    const { cwd, cli, documentId, untilAlive, latestRun } = await withStuckRunner();
    const { origin, token, stop } = await serve(cwd, { actor: PERSON });
    const post = (name, key, input) =>
      fetch(`${origin}/api/${name}`, {
        method: "POST",
        headers: {
          authorization: `Bearer ${token}`,
          "content-type": "application/json",
          "idempotency-key": key,
        },
        body: JSON.stringify(input),
      });
    const input = { document: documentId, instruction: "Go", runner: "stuck", wait: false };
    const { runId } = await (await post("doc.run", "first", input)).json();
    await untilAlive(2);
    expect((await cli("run", "cancel", runId)).status).toBe("cancelled");
    await untilAlive(0);

    const declared = { name: "x", kind: "command", command: ["true"] };
    expect((await post("runner.add", "add", declared)).status).toBe(404);

    await post("doc.run", "second", input);
    await untilAlive(2);
    await stop("SIGTERM");
    await untilAlive(0);
    expect((await latestRun()).status).toBe("cancelled");
  });
});
