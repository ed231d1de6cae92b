import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { PERSON } from "../../../test/support/cli.js";
import { record, seed } from "../../../test/support/context.js";
import { connect } from "../../../test/support/mcp.js";
import { openPlainReview } from "../../../test/support/plain-review.js";
import { openReview } from "../../../test/support/review.js";
import { openTestStore } from "../../../test/support/store.js";
import { createMcpServer } from "./server.ts";
import { tools } from "./tools.ts";

async function openServer({ local = true, open = openPlainReview } = {}) {
  const review = await open();
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  const { workspace, cwd } = review;
  await createMcpServer({ workspace, cwd, actor: PERSON }, { local }).connect(ours);
  return { ...review, ...(await connect(theirs)) };
}

test("ten tools are listed in under 6,000 bytes, with plain schemas, and none is a person's", async () => {
  const listed = await (await openServer()).client.listTools();
  expect(listed.tools).toHaveLength(10);
  expect(Buffer.byteLength(JSON.stringify(listed))).toBeLessThan(6_000);
  for (const { inputSchema } of listed.tools) {
    for (const { type, items, description: _, ...rest } of Object.values(inputSchema.properties)) {
      expect(items?.type ?? type).toMatch(/^(string|integer|number|boolean)$/);
      expect(JSON.stringify(rest)).toBe("{}");
    }
  }
  const operations = tools.flatMap((tool) => tool.operations);
  expect(operations.filter(({ access }) => access === "person")).toEqual([]);
  expect(operations.filter(({ local }) => local).map(({ name }) => name)).toEqual([
    "propose",
    "propose.stack",
  ]);
});

test("an agent on another machine is offered neither capture nor worktrees", async () => {
  const { client, call } = await openServer({ local: false });
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).not.toContain("propose");
  expect(JSON.stringify(tools)).not.toContain("worktree");
  expect((await call("context", { worktree: "." })).error.code).toBe("INVALID_INPUT");
});

test("a client that gives up after 60 seconds hears that it is still open, and then the decision", async () => {
  const { call, person, proposal } = await openServer();
  const { setTimeout: realTimeout } = globalThis;
  const delays = [];
  const spy = vi.spyOn(globalThis, "setTimeout").mockImplementation((run, ms) => {
    const isTheWait = ms > 10_000 && ms <= 50_000;
    if (isTheWait) delays.push(ms);
    return realTimeout(run, isTheWait ? 1 : ms);
  });
  onTestFinished(() => spy.mockRestore());
  for (const timeout of [undefined, 600])
    expect((await call("wait", { proposal, timeout }, { timeout: 60_000 })).next).toMatch(
      /^Still open/,
    );
  expect(delays).toEqual([45_000, 45_000]);

  await person("decide", { revision: proposal, value: "accepted" });
  expect(await call("wait", { proposal })).toMatchObject({ items: [{ value: "accepted" }] });
});

test("comments arrive with where they now stand and their suggestion; a repeat is told its rejection", async () => {
  const { call, person, proposal, revise } = await openServer({ open: openReview });
  await person("comment", {
    proposal,
    path: "pay.js",
    line: 2,
    message: "Spell",
    suggestion: "two",
  });
  await person("comment", { proposal, path: "pay.js", line: 4, message: "Drop", suggestion: "" });
  const { revisionId } = await revise("zero\none\n2\nthree\n");
  expect((await call("wait", { proposal })).items).toMatchObject([
    { quote: "2", suggestion: "two", current: { lines: { start: 3 } } },
    { quote: "four", suggestion: "", outdated: true },
  ]);
  await person("decide", { revision: revisionId, value: "rejected", message: "Not needed" });
  expect(await call("propose", { new: true })).toMatchObject({
    earlierRejections: [{ reason: "Not needed" }],
    next: expect.stringContaining("rejected before"),
  });
});

test("a document is found, read and edited", async () => {
  const { call, text, person } = await openServer();
  const { documentId } = await person("doc.new", { title: "Launch", body: "Ship on Monday.\n" });
  const [{ id }] = (await call("search", { text: "monday" })).results;
  const [about, body] = (await text("show", { id })).split("\n");
  const edit = {
    document: id,
    base: JSON.parse(about).versionId,
    body: body.replace("Mon", "Fri"),
  };
  const { proposalId } = await call("propose_edit", edit);
  expect(await text("show", { id: proposalId, diff: true })).toContain("+Ship on Friday.");
  await person("decide", { revision: proposalId, value: "accepted" });
  expect((await person("doc.show", { document: documentId })).body).toBe("Ship on Friday.");
});

test("a record and a fact reach the next agent once they are accepted", async () => {
  const { call, text, person } = await openServer({ open: openReview });
  const record = await call("propose_edit", {
    record: "launch",
    set: '{"summary":"Ships in May"}',
  });
  const fact = await call("remember", { text: "Amounts are whole cents", cite: ["pay.js:1"] });
  expect(await text("context", { paths: ["pay.js"] })).not.toContain("whole cents");
  for (const { revisionId } of [record, fact])
    await person("decide", { revision: revisionId, value: "accepted" });
  expect(await text("context", { paths: ["pay.js"] })).toContain("whole cents");
  expect(await text("show", { id: fact.factId })).toContain("whole cents");
  expect(await text("show", { id: "launch" })).toContain('"summary":"Ships in May"');
});

test("a huge comment is cut in feedback, and can be read whole in pages", async () => {
  const { text, person, proposal } = await openServer();
  const message = "🙂 long ".repeat(10_000);
  await person("comment", { proposal, message });
  const pages = [await text("wait", { proposal })];
  expect(pages[0]).toContain("[cut");
  let whole = "";
  for (let offset = 0; offset >= 0; ) {
    pages.push(await text("show", { id: proposal, offset }));
    const [page, trailer] = pages.at(-1).split("\n");
    whole += page;
    offset = Number(/offset (\d+)/.exec(trailer)?.[1] ?? -1);
  }
  expect(JSON.parse(whole).comments[0].body).toBe(message);
  expect(pages.filter((page) => page.length > 25_000 || !page.isWellFormed())).toEqual([]);
});

test("bad arguments get an error that names them, and unused ones may be null", async () => {
  const { call, proposal } = await openServer();
  for (const [tool, input, cause] of [
    ["propose", { path: "pay.js" }, '"path"'],
    ["comment", { proposal }, "message"],
    ["propose_edit", { body: "text" }, "record and set"],
    ["propose_edit", { record: "a", set: "{" }, "not JSON"],
    ["show", { id: "ffffffffff" }, "Nothing here"],
  ]) {
    const error = { message: expect.stringContaining(cause), hint: expect.any(String) };
    expect(await call(tool, input)).toMatchObject({ error });
  }
  expect(await call("comment", { proposal, message: "Hi", path: "", line: null })).toHaveProperty(
    "commentId",
  );
});

test("an agent reads the instance's package, and asks another instance on the route that it names", async () => {
  const { call, text, person } = await openServer({ open: openTestStore });
  expect((await call("context", { instance: true })).error.code).toBe("NO_INSTANCE");
  const acme = await openTestStore();
  await acme.person("instance.init", { name: "acme" });
  await seed(acme.workspace, "record", [
    record("atlas", "Atlas ships"),
    record("borealis", "Paused"),
  ]);
  await acme.person("federation.grant", { instance: "me", route: "projects", types: ["project"] });
  await person("instance.init", { name: "me" });
  await person("federation.add", { instance: "acme", route: "projects", address: acme.cwd });

  const told = await text("context", { instance: true });
  expect(told).not.toContain("countersign federation");
  const input = JSON.parse(/Call: search (.*)/.exec(told)[1]);
  expect((await call("search", input)).answers[0].summaries).toHaveLength(2);
  const { answers } = await call("search", { ...input, text: "ships" });
  expect(answers[0].summaries).toMatchObject([{ subject_ref: "atlas" }]);
  expect((await call("search", { route: "pay" })).error.hint).toContain("projects");
  expect((await call("search", {})).error.code).toBe("INVALID_INPUT");
});
