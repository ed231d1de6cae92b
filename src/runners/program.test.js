import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { openRunStore } from "../../test/support/runs.js";
import { checkReady } from "./process-runner.ts";

const READY = {
  type: "ready",
  protocol: "countersign-runner",
  version: 1,
  build: "test 7",
  operations: ["note.edit"],
};
const LONG_WAIT = { timeout: 20_000 };

const say = (message) => `console.log(${JSON.stringify(JSON.stringify(message))});`;
const INPUT = 'require("node:fs").readFileSync(0, "utf8")';

async function withScript(script, declaration) {
  const store = await openRunStore();
  const command = [process.execPath, "-e", script];
  await store.person("runner.add", { name: "p", kind: "process", command, ...declaration });
  return store;
}

const runScript = async (...args) => (await withScript(...args)).run("p");

describe("a process runner", () => {
  test("gets exactly the snapshot, and its build is kept", async () => {
    const echo = `console.log(JSON.stringify({ type: "result", output: { body: ${INPUT} } }))`;
    const { made, snapshot, build } = await runScript(say(READY) + echo);
    expect(JSON.parse(made.body)).toEqual({ type: "request", ...snapshot });
    expect(build).toBe("test 7");
  });

  test("may write a BOM, CRLF and blank lines, and leave out the last line ending", async () => {
    const result = { type: "result", output: { body: "a\u2028b" } };
    const lines = `\ufeff${JSON.stringify(READY)}\r\n\r\n${JSON.stringify(result)}`;
    const { made } = await runScript(`process.stdout.write(${JSON.stringify(lines)})`);
    expect(made).toEqual(result.output);
  });

  test.each([
    ["PROTOCOL_VERSION_MISMATCH", { type: "ready", protocol: READY.protocol, version: 2 }],
    ["PROTOCOL_VERSION_MISMATCH", { ...READY, protocol: "other" }],
    ["MALFORMED_READY_HANDSHAKE", "Welcome!"],
    ["MALFORMED_READY_HANDSHAKE", { ...READY, build: undefined }],
    ["UNSUPPORTED_TASK", { ...READY, operations: ["other.task"] }],
  ])("is refused with %s after %j", (code, first) => {
    expect(() => checkReady(JSON.stringify(first), "note.edit", "runner")).toThrow(
      expect.objectContaining({ code }),
    );
  });

  test.each([
    ["PROTOCOL_ERROR", /without a result/, ""],
    ["PROTOCOL_ERROR", /not a progress/, 'console.log("debugging")'],
    ["RUNNER_FAILED", /gave up: No idea/, say({ type: "error", message: "No idea" })],
    [
      "RUNNER_FAILED",
      /exited with 3\.\nOut of luck/,
      'console.error("Out of luck"); process.exitCode = 3',
    ],
  ])("ends with %s: %s", async (code, message, script) => {
    const { error } = await runScript(say(READY) + script);
    expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
  });

  test("that does not exist is named", async () => {
    const { error } = await runScript("", { command: ["no-such-runner-program"] });
    expect(error.message).toMatch(/"no-such-runner-program" could not be started: there is no/);
  });
});

describe("a piped command", () => {
  const piped = { kind: "command" };

  test("reads the prompt, and may fence its answer", async () => {
    const script = `console.log("Here:\\n\\n~~~json\\n".replace("~~~", "\`\`\`") + JSON.stringify({ body: ${INPUT} }) + "\\n\`\`\`")`;
    const { made } = await runScript(script, piped);
    expect(made.body).toMatch(/^Edit the note\..*JSON Schema.*Shorten it.*größe 数据/s);
  });

  test("runs as an agent, in an empty folder that is then removed", async () => {
    vi.stubEnv("COUNTERSIGN_ACTOR", "person:reviewer@example.com");
    const facts = '[process.env.COUNTERSIGN_ACTOR, process.cwd(), ...fs.readdirSync(".")].join()';
    const { made } = await runScript(`console.log(JSON.stringify({ body: ${facts} }))`, piped);
    const [actor, folder, ...files] = made.body.split(",");
    expect([actor, existsSync(folder), files]).toEqual(["agent:runner/p", false, []]);
  });

  test("cannot put an inherited key in the record or the progress", async () => {
    vi.stubEnv("SOME_API_KEY", "made-up-key-0123456789");
    const script = `for (const say of [console.log, console.error]) say(process.env.SOME_API_KEY); setInterval(() => {}, 1000)`;
    const { start, ended } = await withScript(script, piped);
    const stop = new AbortController();
    const lines = [];
    const report = (line) => lines.push(line) && stop.abort();
    const { output } = await ended(await start("p", {}, { report, signal: stop.signal }));
    expect([output, lines]).toEqual(["[SOME_API_KEY]\n", ["[SOME_API_KEY]"]]);
  });

  test("is stopped when it never stops writing", async () => {
    const script = 'const more = () => process.stdout.write("x".repeat(1e6), more); more()';
    const { start, person } = await withScript(script, piped);
    const run = await start("p");
    const code = async () => (await person("run.show", { run, brief: true })).error?.code;
    await expect.poll(code, LONG_WAIT).toBe("LIMIT_EXCEEDED");
  });
});

describe.skipIf(process.platform === "win32")("no process outlives", () => {
  /** Ignores SIGTERM, and starts a child that leaves its process group, and one that stays. */
  const family = (file, last = "setInterval(() => {}, 1000)") => `
    process.on("SIGTERM", () => {});
    const sleeper = (detached) => child_process.spawn("sleep", ["60"], { detached, stdio: "inherit" }).pid;
    fs.writeFileSync(${JSON.stringify(file)}, [process.pid, sleeper(false), sleeper(true)].join());
    ${last}`;
  const isAlive = (pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout);

  async function running({ last, ...declaration } = {}) {
    const store = await openRunStore();
    const file = join(store.cwd, "pids");
    const command = [process.execPath, "-e", family(file, last)];
    await store.person("runner.add", { name: "p", kind: "command", command, ...declaration });
    const pids = () => (existsSync(file) ? readFileSync(file, "utf8").split(",") : []);
    return { ...store, pids, alive: () => pids().filter(isAlive).length };
  }

  test("a cancel from another holder of the store", async () => {
    const { start, cwd, alive } = await running();
    const run = await start("p");
    await expect.poll(alive, LONG_WAIT).toBe(3);
    const other = await openRunStore(cwd);
    expect((await other.person("run.cancel", { run })).status).toBe("cancelled");
    expect(alive()).toBe(0);
  });

  test("a timeout", async () => {
    const { start, ended, alive } = await running();
    const run = await start("p");
    await expect.poll(alive, LONG_WAIT).toBe(3);
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + 601_000);
    const { status } = await ended(run).finally(() => clock.mockRestore());
    expect([status, alive()]).toEqual(["timed_out", 0]);
  });

  test("a result, even when the program stays", async () => {
    const answer = say(READY) + say({ type: "result", output: { body: "done" } });
    const { run, pids, alive } = await running({ kind: "process", last: answer });
    expect([(await run("p")).status, pids().length, alive()]).toEqual(["succeeded", 3, 0]);
  });
});
