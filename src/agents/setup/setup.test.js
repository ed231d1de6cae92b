import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { repository } from "../../../test/support/folders.js";
import { clientNames } from "../clients/index.ts";
import { applyRemoval, applySetup } from "./apply.ts";
import { partsOf } from "./parts.ts";
import { planRemoval, planSetup } from "./plan.ts";

function project(files = {}) {
  const { root, write } = repository();
  write(files);
  const read = (path) => readFileSync(join(root, path), "utf8");
  return {
    write,
    read,
    snapshot: () =>
      readdirSync(root, { recursive: true })
        .filter((path) => !/^\.git\b/.test(path))
        .sort()
        .map((path) => [path, statSync(join(root, path)).isFile() && read(path)]),
    async setUp(clients = clientNames, launcher = ["countersign"], options = {}) {
      const edits = await planSetup(root, { clients, launcher, hooks: true, ...options });
      await applySetup(root, edits);
      return edits.map(({ path }) => path);
    },
    remove: async (clients = clientNames) => applyRemoval(root, await planRemoval(root, clients)),
  };
}

const OTHER = '{\n\t// ours\n\t"mcpServers": {\n\t\t"db": { "command": "db" } // local\n\t}\n}';
const AS_PEOPLE_SAVE = {
  ".mcp.json": OTHER,
  ".claude/settings.json": '{"hooks":{"SessionStart":[{"hooks":[{"command":"hello"}]}]}}',
  ".cursor/mcp.json": '\ufeff{\r\n  "mcpServers": {},\r\n}\r\n',
  ".cursor/hooks.json": "",
  ".gemini/settings.json": "{}",
  ".codex/config.toml": '# mine\r\nmodel = "x"\r\n\r\n[mcp_servers.db]\r\ncommand = "db"',
};

test.for([
  ["an empty project", {}],
  ["files as people save them", AS_PEOPLE_SAVE],
])("in %s, setup can be repeated, and undone byte for byte", async ([, files]) => {
  const { setUp, remove, snapshot } = project(files);
  const before = snapshot();
  expect(await setUp()).toHaveLength(15);
  expect(await setUp()).toEqual([]);
  await setUp(clientNames, ["/moved/node", "/moved here/cli.js"], { wait: true, guard: true });
  await remove();
  expect(snapshot()).toEqual(before);
});

test("other servers, hooks, comments and line ends stay", async () => {
  const { setUp, read } = project(AS_PEOPLE_SAVE);
  await setUp();
  const ours = { command: "countersign", args: ["mcp"] };
  const servers = { db: { command: "db" }, countersign: ours };
  expect(parse(read(".mcp.json"))).toEqual({ mcpServers: servers });
  expect(read(".mcp.json")).toContain('"db": { "command": "db" }, // local\n\t\t"countersign"');
  expect(parseToml(read(".codex/config.toml"))).toMatchObject({ model: "x", mcp_servers: servers });
  expect(JSON.parse(read(".claude/settings.json")).hooks.SessionStart).toEqual([
    { hooks: [{ command: "hello" }] },
    { hooks: [{ type: "command", command: "countersign hook claude-code", timeout: 60 }] },
  ]);
  expect(JSON.parse(read(".cursor/hooks.json")).version).toBe(1);
  for (const path of [".cursor/mcp.json", ".codex/config.toml"])
    expect(read(path)).not.toMatch(/[^\r]\n/);
});

test("what the user changed since setup outlives a repeat and a removal", async () => {
  const { setUp, remove, read, write } = project({ ".mcp.json": OTHER });
  await setUp(["claude-code", "codex"]);
  const later = '\n# later\n[mcp_servers.db]\ncommand = "db"\n';
  write({
    ".mcp.json": read(".mcp.json").replace("ours", "edited").replace('"args"', '"env": {}, "args"'),
    ".codex/config.toml": `${read(".codex/config.toml")}tool_timeout_sec = 90\n${later}`,
    ".claude/skills/countersign/SKILL.md": "My own words",
  });
  expect(await setUp(["claude-code", "codex"])).toEqual([]);
  await setUp(["codex"], ["elsewhere"]);
  expect(parseToml(read(".codex/config.toml")).mcp_servers.countersign).toMatchObject({
    command: "elsewhere",
    tool_timeout_sec: 90,
  });
  write({ ".codex/config.toml": `${read(".codex/config.toml")}# last\n` });

  await remove();
  expect(read(".mcp.json")).toBe(OTHER.replace("ours", "edited"));
  expect(read(".codex/config.toml")).toBe(`${later}# last\n`);
  expect(read(".claude/skills/countersign/SKILL.md")).toBe("My own words");
});

test.for([
  [".mcp.json", '{\n  "mcpServers": {}\n', "close brace expected on line 3"],
  [".mcp.json", '{ "mcpServers": [] }', '"mcpServers" is not an object'],
  [".mcp.json", Buffer.from("\ufeff{}", "utf16le"), "utf-8"],
  [".codex/config.toml", "[mcp_servers\n", "line 1"],
  [".codex/config.toml", "mcp_servers = { db = {} }\n", "[mcp_servers.<name>] tables"],
])("a %s that cannot be edited is named, and no file changes", async ([path, text, cause]) => {
  const { setUp, snapshot } = project({ [path]: text });
  const before = snapshot();
  const { message } = await setUp().catch((error) => error);
  expect(message).toContain(path);
  expect(message).toContain(cause);
  expect(snapshot()).toEqual(before);
});

test("a shared skill stays until its last client goes, and hooks can be declined", async () => {
  const { setUp, remove, snapshot } = project();
  const skill = ".agents/skills/countersign/SKILL.md";
  expect(await setUp(["codex", "cursor"], undefined, { hooks: false })).toEqual([
    ".codex/config.toml",
    skill,
    ".cursor/mcp.json",
  ]);
  await remove(["codex"]);
  expect(snapshot().map(([path]) => path)).toContain(join(skill));
  await remove(["cursor"]);
  expect(snapshot()).toEqual([]);
});

test("a server that two clients read stays until the last goes", async () => {
  const { setUp, remove, read, snapshot } = project();
  await setUp(["claude-code", "copilot"]);
  await remove(["claude-code"]);
  expect(read(".mcp.json")).toContain("countersign");
  await remove(["copilot"]);
  expect(snapshot()).toEqual([]);
});

test("the first release's setup is upgraded in place, and choices last until changed", async () => {
  const theirs = { hooks: [{ type: "command", command: "hello" }] };
  const ours = { hooks: [{ type: "command", command: "cmd /c countersign hook codex" }] };
  const { setUp, remove, read } = project({
    ".codex/hooks.json": JSON.stringify({ hooks: { SessionStart: [ours, theirs] } }),
    ".codex/config.toml":
      '[mcp_servers.countersign]\ncommand = "cmd"\nargs = ["/c", "countersign"]',
  });
  const hooks = () => JSON.parse(read(".codex/hooks.json")).hooks;

  await setUp(["codex"], undefined, { wait: true, guard: true });
  const command = "countersign hook codex --wait --guard";
  expect(hooks().SessionStart).toMatchObject([{ hooks: [{ command }] }, theirs]);
  expect(hooks().Stop).toMatchObject([{ hooks: [{ command, timeout: 3660 }] }]);
  expect(parseToml(read(".codex/config.toml")).mcp_servers.countersign).toMatchObject({
    command: "countersign",
    args: ["mcp"],
    env_vars: expect.arrayContaining(["COUNTERSIGN_STORE", "COUNTERSIGN_HOME"]),
  });
  expect(await setUp(["codex"])).toEqual([]);

  await setUp(["codex"], undefined, { wait: false });
  expect(hooks().Stop).toEqual([
    { hooks: [{ type: "command", command: "countersign hook codex --guard", timeout: 60 }] },
  ]);
  await setUp(["codex"], undefined, { hooks: false });
  expect(hooks()).toEqual({ SessionStart: [theirs] });
  await remove();
  expect(hooks()).toEqual({ SessionStart: [theirs] });
});

test("in any layout, adding and removing the server keeps every other value and comment", () => {
  const gap = fc.constantFrom("", " ", "\n", "\r\n\t", " /* a, } */ ", " // b,\n");
  const [server] = partsOf("claude-code", { launcher: ["countersign"] });
  const comments = (text) => text.match(/\/\* a, \} \*\/|\/\/ b,/g);
  const layouts = fc.array(gap, { minLength: 12, maxLength: 12 });
  const bodies = fc.constantFrom(
    '{ "x" : 1 }',
    '{ "mcpServers" : { "db" : 1 , } , }',
    '{ "mcpServers" : { "db" : 1 } }',
    '{ "mcpServers" : { "countersign":{} , "db" : 1 } }',
  );
  fc.assert(
    fc.property(bodies, layouts, (body, gaps) => {
      const text = body.replace(/ /g, (_, at) => gaps[at % gaps.length]);
      const added = server.add(text);
      const removed = server.remove(added);
      const expected = parse(text);
      delete expected.mcpServers?.countersign;
      expect(parse(added).mcpServers.countersign.args).toEqual(["mcp"]);
      expect(parse(removed)).toEqual(expected);
      expect(comments(removed)).toEqual(comments(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});
