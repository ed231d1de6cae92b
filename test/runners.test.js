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
const PLAN = "We ship on Friday.\n\nTell support by Friday.\n";
const LONG_WAIT = { timeout: 20_000 };

async function withFile() {
  const store = await openTestStore();
  writeFileSync(join(store.cwd, "plan.md"), PLAN);
  const latestRun = async () => (await store.person("run.list")).runs[0];
  return { ...store, cli: as(store.cwd, PERSON), latestRun };
}

test("a file goes through a program and then a model, and comes back with what was taken", async () => {
  const { cli, cwd, person, latestRun } = await withFile();
  const add = (...flags) =>
    cli("runner", "add", "replace", ...flags, "--", process.execPath, EXAMPLE);
  expect([(await add()).remote, (await add("--local")).remote]).toEqual([true, false]);
  const runOnFile = (runner, message) =>
    cli("doc", "run", "plan.md", "-m", message, "--runner", runner);
  const first = await runOnFile("replace", 'Replace "Friday" with "Monday"');
  const { stdout } = await run(cwd, ["run", "show", (await latestRun()).runId]);
  expect(stdout).toMatch(/succeeded.*replace-runner 1\.0.*Selected.*Added by Countersign/s);
  await person("doc.accept", { revision: first.revisionId, hunks: [1], message: "Not support" });

  const body = "We ship today.\n\nTell support by Friday.\n";
  const answer = wire["openai-compatible"].stream(JSON.stringify({ summary: "Sooner", body }));
  const { url, requests } = await modelServer((response) => response.end(answer.join("")));
  await person("runner.add", { name: "local", kind: "openai-compatible", url, model: "small" });
  const second = await runOnFile("local", "Sooner");
  expect(requests[0].body.messages.at(-1).content).toMatch(
    /-Tell support by Monday\.\n\+Tell support by Friday\..*Not support/s,
  );
  await person("decide", { revision: second.revisionId, value: "accepted" });
  await cli("doc", "export", "plan.md");
  expect(readFileSync(join(cwd, "plan.md"), "utf8")).toBe(body);
});

describe.skipIf(process.platform === "win32")("a run whose holder is stopped", () => {
  const isAlive = (pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout);

  async function withStuckRunner() {
    const store = await withFile();
    const file = join(store.cwd, "pids");
    const command = ["sh", "-c", `trap '' TERM INT; sleep 60 & echo $$ $! >> '${file}'; wait`];
    await store.person("runner.add", { name: "stuck", kind: "command", command });
    const pids = () => (existsSync(file) && readFileSync(file, "utf8").match(/\d+/g)) || [];
    const untilAlive = (count) =>
      expect.poll(() => pids().filter(isAlive).length, LONG_WAIT).toBe(count);
    const { documentId } = await store.person("doc.import", { path: "plan.md" });
    const args = ["doc", "run", documentId, "-m", "Go", "--runner", "stuck", "--key", "k"];
    return { ...store, documentId, pids, untilAlive, args };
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
