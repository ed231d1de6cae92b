import { generateKeyPairSync } from "node:crypto";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { AGENT } from "../../../test/support/cli.js";
import { repository } from "../../../test/support/folders.js";
import { runHere } from "../../../test/support/in-process.js";
import { connect } from "../../../test/support/mcp.js";
import { openRunStore, TASK } from "../../../test/support/runs.js";
import { openTestStore } from "../../../test/support/store.js";
import { openCountersign } from "../../doors/library/index.ts";
import { createMcpServer } from "../../doors/mcp/server.ts";
import { forModel } from "./for-model.ts";

// Put together here, so that no scanner flags this file.
const TAIL = "aB3".repeat(12);
const TOKEN = ["ghp", TAIL].join("_");
const KEY = generateKeyPairSync("rsa", { modulusLength: 1024 })
  .privateKey.export({ type: "pkcs8", format: "pem" })
  .trim();
const AWS = "Zq8".repeat(13).concat("x");

test.each([
  ["a token", `größe ${TOKEN} 数据`, "größe [redacted] 数据"],
  ["a token split by a hidden character", `Use ghp_\u{e0041}${TAIL}.`, "Use [redacted]."],
  ["more tokens than are listed", `${TOKEN} `.repeat(150), "[redacted] ".repeat(150)],
  ["a value after its name", `AWS_SECRET_ACCESS_KEY=${AWS} next`, "[redacted] next"],
  ["a private key", `a\n${KEY}\nb`, "a\n[redacted]\nb"],
  ["a private key that was cut short", `${KEY.slice(0, 200)}…`, "[redacted]…"],
  ["nothing else", "Plain words, and 👩‍👩‍👧.", "Plain words, and 👩‍👩‍👧."],
])("redaction takes %s", async (_, text, expected) => {
  const { workspace } = await openTestStore();
  expect(await forModel(workspace, { list: [text], n: 1 })).toEqual({ list: [expected], n: 1 });
});

test("a token in a rejected fact reaches no context, hook or feedback until it is overridden", async () => {
  const { cwd, agent, person } = await openTestStore();
  const { proposalId: proposal } = await agent("remember", { text: `Deploy with ${TOKEN}` });
  // The second stands where the reason is cut.
  const message = `Never store ${TOKEN}. `.padEnd(770, "No. ") + ` ${TOKEN}`;
  await person("decide", { revision: proposal, value: "rejected", message });
  const told = [
    await agent("context"),
    await agent("context.preview"),
    await agent("feedback", { proposal, timeout: 0 }),
    await agent("wait", { proposal, timeout: 0 }),
    await runHere(cwd, ["hook", "codex"]),
  ];
  for (const each of told) {
    expect(JSON.stringify(each)).toContain("Never store [redacted]");
    expect(JSON.stringify(each)).not.toContain(TAIL.slice(0, 9));
  }
  const [{ id: finding }] = (await person("secrets.list")).findings;
  await person("secrets.override", { finding });
  expect((await agent("context")).text).toContain(TOKEN);
});

test("no MCP result holds a token, a key or the lines of a credential file", async () => {
  const repo = repository({ "a.txt": "a\n" });
  const { workspace, cwd, person } = await openTestStore(repo.root);
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await createMcpServer({ workspace, cwd, actor: AGENT }, { local: true }).connect(ours);
  const { client, text, call } = await connect(theirs);
  repo.write({ "a.txt": `${TOKEN}\n${KEY}\n`, ".env": "DB_PASSWORD=door-code\n", "b.p12": "\0a" });
  const { content } = await client.callTool({ name: "propose", arguments: {} });
  expect(content[1].text).toContain("Left out as credentials: .env, b.p12");
  const { proposalId: id } = await call("propose", { paths: ["a.txt", ".env", "b.p12"] });
  // A search's excerpt ends inside this key.
  await person("doc.new", { title: "Keys", body: `Revoke ${TOKEN}\n${KEY}` });
  await person("comment", { proposal: id, message: `Revoke ${TOKEN} and door-code` });

  const results = [
    await text("show", { id, diff: true }),
    await text("show", { id }),
    await text("search", { text: "revoke" }),
    await text("wait", { proposal: id, timeout: 0 }),
    await text("show", { id: TOKEN }),
  ];
  for (const result of results) {
    expect(result).toContain("[redacted]");
    for (const secret of [TAIL, "door-code", KEY.split("\n")[1].slice(0, 20), "GIT binary patch"]) {
      expect(result).not.toContain(secret);
    }
  }
});

test("a command runner is given redacted text, and the run's record shows what it was given", async () => {
  const { person, run } = await openRunStore();
  const echo = "JSON.stringify({ body: require('fs').readFileSync(0, 'utf8') })";
  await person("runner.add", {
    name: "echo",
    kind: "command",
    remote: false,
    command: ["node", "-p", echo],
  });
  const parts = [...TASK.parts, { role: "note", addedBy: "person", text: `Use ${TOKEN}` }];
  const shown = await run("echo", { parts });
  expect(shown.made.body).toContain("Use [redacted]");
  expect(JSON.stringify(shown)).not.toContain(TAIL);
});

test("a text that was clean is redacted once a stored credential file holds it", async () => {
  const repo = repository({ "a.txt": "a\n" });
  const { workspace, agent } = await openTestStore(repo.root);
  const said = { "Open with door-code": ["Open with door-code"] };
  expect(await forModel(workspace, said)).toEqual(said);
  repo.write({ ".env": "DB_PASSWORD=door-code\n" });
  await agent("propose", { paths: [".env"] });
  expect(await forModel(workspace, said)).toEqual({
    "Open with [redacted]": ["Open with [redacted]"],
  });
});

test("the library redacts a result for an agent, and not for a person", async () => {
  const { cwd, agent } = await openTestStore();
  const { proposalId } = await agent("remember", { text: `The key is ${TOKEN}` });
  const titleFor = async (actor) => {
    const library = await openCountersign({ cwd, actor });
    return (await library.run("show", { id: proposalId }).finally(() => library.close())).title;
  };
  expect(await titleFor("agent:reader")).toBe("The key is [redacted]");
  expect(await titleFor("person:reviewer@example.com")).toBe(`The key is ${TOKEN}`);
});
