import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { PERSON } from "../../test/support/cli.js";
import { scratchFolder } from "../../test/support/folders.js";
import { openRunStore } from "../../test/support/runs.js";
import { refusal } from "../../test/support/store.js";
import { homePath } from "../store/workspace/home.ts";
import { isRemote } from "./declaration.ts";

const saying = (body) => ({
  name: "echo",
  kind: "command",
  command: [process.execPath, "-p", `JSON.stringify({ body: "${body}" })`],
});
const MODEL = { name: "m", kind: "openai-compatible", model: "m", url: "http://localhost:1/v1" };

beforeEach(() => {
  vi.stubEnv("COUNTERSIGN_HOME", scratchFolder());
});

test("an old run still resolves its revision after a change and a removal", async () => {
  const { person, run } = await openRunStore();
  const first = await person("runner.add", saying("one"));
  const old = await run("echo");
  const second = await person("runner.add", saying("two"));
  expect((await run("Echo")).made).toEqual({ body: "two" });
  const declaration = { ...saying("one"), command: ["…/node", ...saying("one").command.slice(1)] };
  expect(await person("runner.show", { runner: old.runner.revision.slice(0, 8) })).toMatchObject({
    declaration,
    current: second.revision,
    revisions: [first, second].map(({ revision }) => ({ revision, actor: PERSON })),
  });

  await person("runner.remove", { name: "echo" });
  expect((await person("runner.list")).runners.map(({ name }) => name)).toEqual(["fixture"]);
  expect(await person("runner.show", { runner: first.revision })).toMatchObject({
    ...first,
    declaration,
    current: null,
  });
});

test("adding an earlier declaration moves the pointer back; a repeated request does not", async () => {
  const { person } = await openRunStore();
  const first = await person("runner.add", saying("one"), { requestId: "first" });
  const second = await person("runner.add", saying("two"));
  await person("runner.add", saying("one"), { requestId: "first" });
  expect((await person("runner.show", { runner: "echo" })).revision).toBe(second.revision);
  await person("runner.add", saying("one"));
  const { revision, revisions } = await person("runner.show", { runner: "echo" });
  expect([revision, revisions.length]).toEqual([first.revision, 2]);
});

test("a runner that only the ledger knows cannot be run", async () => {
  const { person, start } = await openRunStore();
  const { revision } = await person("runner.add", saying("one"));
  vi.stubEnv("COUNTERSIGN_HOME", scratchFolder());
  for (const name of ["echo", revision]) expect(await refusal(start(name))).toBe("NOT_FOUND");
});

test("settings written in an editor are recorded as a revision when first used", async () => {
  const { person, run } = await openRunStore();
  mkdirSync(homePath("runners"));
  writeFileSync(homePath("runners", "echo.json"), `\ufeff${JSON.stringify(saying("typed"))}\r\n`);
  const { runner } = await run("echo");
  const { revisions } = await person("runner.show", { runner: "echo" });
  expect(revisions).toMatchObject([{ revision: runner.revision, actor: "source:settings" }]);
});

test("a broken settings file is named, and hides no other runner", async () => {
  const { person, start } = await openRunStore();
  await person("runner.add", MODEL);
  writeFileSync(homePath("runners", "broken.json"), "{");
  const { runners, problems } = await person("runner.list");
  expect(runners.map(({ name }) => name)).toEqual(["fixture", "m"]);
  expect(problems).toEqual([expect.stringContaining("broken.json")]);
  expect(await refusal(start("broken"))).toBe("INVALID_SETTINGS");
});

test("a file in the command is pinned to where it was when added", async () => {
  const { person, cwd } = await openRunStore();
  for (const file of ["mine.js", "node"]) writeFileSync(join(cwd, file), "");
  const report = vi.fn();
  const input = { name: "p", kind: "process", command: ["node", "mine.js", "other.js"] };
  const { declaration } = await person("runner.add", input, { report });
  expect(declaration.command).toEqual(["node", join(cwd, "mine.js"), "other.js"]);
  expect(report).toHaveBeenCalledWith(expect.stringContaining("a pull can change"));
});

test("only a person adds or removes one", async () => {
  const { agent } = await openRunStore();
  expect(await refusal(agent("runner.add", MODEL))).toBe("PERSON_REQUIRED");
  expect(await refusal(agent("runner.remove", { name: "m" }))).toBe("PERSON_REQUIRED");
});

test.each([
  { name: "fixture" },
  { name: "../m" },
  { url: "localhost:1" },
  { url: "http://user:word@localhost:1" },
  { url: "http://localhost:1/v1?key=1" },
  { url: "http://localhost:1/made-up-key-0123456789" },
  { keyVariable: "sk-pasted-by-mistake" },
  { command: ["both"] },
  { timeoutSeconds: 0 },
])("%j is refused, and nothing is stored", async (change) => {
  vi.stubEnv("SOME_API_KEY", "made-up-key-0123456789");
  const { person } = await openRunStore();
  expect(await refusal(person("runner.add", { ...MODEL, ...change }))).toBe("INVALID_INPUT");
  expect((await person("status")).eventCount).toBe(0);
  expect((await person("runner.list")).runners).toHaveLength(1);
});

test.each([
  [{ url: "http://LOCALHOST:11434/v1" }, false],
  [{ url: "http://127.0.0.2/v1" }, false],
  [{ url: "http://[::1]:8080" }, false],
  [{ url: "http://localhost.example.com" }, true],
  [{ url: "http://127.0.0.1.example.com" }, true],
  [{ url: "http://192.0.2.1:11434" }, true],
  [{ url: "http://localhost:4000", remote: true }, true],
  [{ command: ["mine"] }, false],
  [{ command: ["mine"], remote: true }, true],
])("whether %j is remote: %s", (runner, expected) => {
  expect(isRemote({ remote: false, ...runner })).toBe(expected);
});
