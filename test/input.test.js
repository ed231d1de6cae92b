import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { startWorkbench } from "../src/doors/http/workbench.ts";
import { openCountersign } from "../src/doors/library/index.ts";
import { operations } from "../src/doors/operations/registry.ts";
import { parseInput } from "../src/store/workspace/input.ts";
import { CLI, PERSON } from "./support/cli.js";
import { scratchFolder } from "./support/folders.js";
import { asHere, runHere } from "./support/in-process.js";
import { startMcp } from "./support/mcp.js";
import { openReview } from "./support/review.js";

const suggests = (name) => ({
  code: "INVALID_INPUT",
  message: expect.stringContaining(`Did you mean "${name}"?`),
});

describe("an unknown field is refused", () => {
  test("by every operation, before any other fault", () => {
    for (const { name, input } of operations)
      expect(() => parseInput(input, { colour: 1 }), name).toThrow('There is no field "colour"');
  });

  test("over HTTP, in a body or a query, and nothing is erased", async () => {
    const { workspace, person, proposal } = await openReview();
    const { origin, token, close } = await startWorkbench(workspace, PERSON);
    onTestFinished(close);
    const headers = { authorization: `Bearer ${token}`, "idempotency-key": "erase" };
    const errorOf = async (path, input) => {
      const post = input && { method: "POST", body: JSON.stringify(input) };
      return (await (await fetch(`${origin}/api/${path}`, { headers, ...post })).json()).error;
    };
    expect(await errorOf("erase", { id: proposal, feild: "title" })).toMatchObject(
      suggests("field"),
    );
    expect((await errorOf("erase?field=title", { id: proposal })).message).toContain("no query");
    expect(await errorOf("inbox?limt=1")).toMatchObject(suggests("limit"));
    expect((await errorOf("inbox?constructor=1")).message).toContain('no field "constructor"');
    expect((await person("log", { type: "content.erased" })).events).toEqual([]);
  });

  test("by the library, also in a nested object and in its options", async () => {
    const { cwd, proposal: revision } = await openReview();
    await expect(openCountersign({ cwd, acter: "agent:bot" })).rejects.toMatchObject(
      suggests("actor"),
    );
    const { run, close } = await openCountersign({ cwd, actor: PERSON });
    onTestFinished(close);
    for (const [near, ...call] of [
      ["decision.message", "submit", { revision, decision: { value: "accepted", mesage: "Ok" } }],
      ["comments.0.endLine", "submit", { revision, comments: [{ message: "Why?", end_line: 2 }] }],
      ["items.0.value", "state.import", { items: [{ collection: "record", vaule: {} }] }],
      ["key", "remember", { text: "Amounts are cents" }, { kye: "once" }],
    ])
      await expect(run(...call)).rejects.toMatchObject(suggests(near));
    expect((await run("inbox", { colour: undefined })).items).toHaveLength(1);
  });

  test("over MCP, and in a file given to the command line", async () => {
    const { cwd, repo, proposal } = await openReview();
    const { call } = await startMcp(cwd);
    expect((await call("comment", { proposal, mesage: "Hi" })).error).toMatchObject(
      suggests("message"),
    );
    repo.write({ "review.json": '{"decison": {"value": "accepted"}}' });
    const { error } = await asHere(cwd, PERSON)("submit", proposal, "review.json");
    expect(error).toMatchObject(suggests("decision"));
  });

  test("but the flags that every command takes are not fields", async () => {
    const { exitCode } = await runHere(scratchFolder(), ["log", "--json", "--yes", "--key", "k"]);
    expect(exitCode).toBe(0);
  });
});

test.for([["remember -"], ["receipt verify -"], ["doc new --title Plan --file -"]])(
  "%s stops at its limit, though the input never ends",
  async ([words]) => {
    const child = spawn(process.execPath, [CLI, ...words.split(" ")], { cwd: scratchFolder() });
    const chunk = Buffer.alloc(1 << 16, "a");
    const endless = new Readable({ read: () => endless.push(chunk) });
    endless.pipe(child.stdin.on("error", () => {}));
    const [said, [exitCode]] = await Promise.all([text(child.stderr), once(child, "close")]);
    expect([exitCode, said]).toEqual([1, expect.stringContaining("LIMIT_EXCEEDED")]);
  },
);
