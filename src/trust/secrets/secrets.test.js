import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { fact, seed } from "../../../test/support/context.js";
import { repository } from "../../../test/support/folders.js";
import { openRunStore, TASK } from "../../../test/support/runs.js";
import { jsonLines, sampleEvent } from "../../../test/support/source-events.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { homePath, writeSettings } from "../../store/workspace/home.ts";
import { requireNoSecrets } from "./guard.ts";

// Put together here, so that no scanner flags this file.
const token = (seed) => ["ghp", seed.padStart(36, "aB3")].join("_");
const [TOKEN, OTHER] = [token("1"), token("2")];

async function proposing(files, committed = { "a.txt": "a\n" }) {
  const repo = repository(committed);
  const store = await openTestStore(repo.root);
  repo.write(files);
  const { proposalId: proposal, revisionId } = await store.agent("propose", { title: "Change" });
  const guard = (scope = "store") =>
    refusal(requireNoSecrets(store.workspace, "The export", scope));
  return { ...store, repo, proposal, revisionId, guard };
}

test("a captured secret is named by rule, file and line, and blocks until it is erased", async () => {
  const { workspace, person, proposal, revisionId, guard } = await proposing({
    "src/größe.js": `\nconst key = "${TOKEN}";\n`,
  });
  const listed = await person("secrets.list", { subject: proposal });
  expect(listed.findings).toMatchObject([
    { rule: "github", path: "src/größe.js", side: "after", line: 2, events: [{ id: revisionId }] },
  ]);
  expect(await person("secrets.list")).toEqual(listed);
  const error = await requireNoSecrets(workspace, "The export", "store").catch((each) => each);
  expect(error).toMatchObject({
    code: "SECRET_FOUND",
    message: expect.stringMatching("größe.js:2"),
  });
  expect(JSON.stringify([listed, error])).not.toContain(TOKEN.slice(4));
  expect(await guard({ subjects: [proposal] })).toBe("SECRET_FOUND");
  expect(await guard({ subjects: ["another"] })).toBe("not refused");

  await person("erase", { text: TOKEN });
  expect(await guard()).toBe("not refused");
  expect(await guard({ subjects: [proposal] })).toBe("not refused");
});

test("comments, check output, documents and source events are scanned too", async () => {
  const { person, agent, proposal } = await proposing({ "a.txt": "b\n" });
  expect((await person("secrets.list")).open).toBe(0);
  await agent("comment", { proposal, message: `Use ${TOKEN}` });
  await agent("check", {
    proposal,
    command: [process.execPath, "-p", `"ghp_" + "${TOKEN.slice(4)}"`],
  });
  await person("doc.new", { title: "Plan", body: `# Plan\n${TOKEN}` });
  const observed = sampleEvent(1, { summary: `Rotated\n${TOKEN}` });
  await agent("ingest", {}, { body: [Buffer.from(jsonLines([observed]))] });
  const { findings } = await person("secrets.list");
  expect([...new Set(findings.map(({ events }) => events[0].type))]).toEqual([
    "comment.added",
    "check.recorded",
    "version.recorded",
    "source.observed",
  ]);
});

test("a secret that the change removes still blocks, and is told apart", async () => {
  const { person, guard } = await proposing(
    { ".env": `B=${OTHER}\nC=1\n` },
    { ".env": `A=${TOKEN}\nB=${OTHER}\n` },
  );
  const { findings } = await person("secrets.list");
  expect(findings.map(({ side, line, onlyBefore }) => [side, line, onlyBefore]).sort()).toEqual([
    ["after", 1, false],
    ["before", 1, true],
    ["before", 2, false],
  ]);
  expect(await guard()).toBe("SECRET_FOUND");
});

test("a path that holds a secret is not printed", async () => {
  const { person } = await proposing({ [`${TOKEN}.txt`]: OTHER });
  const listed = await person("secrets.list");
  expect(listed.open).toBe(2);
  expect(JSON.stringify(listed)).not.toContain(TOKEN);
});

test("a person's override follows that text into later revisions, and clears no other", async () => {
  const { repo, person, agent, guard } = await proposing({ "a.txt": TOKEN });
  const [{ id: finding }] = (await person("secrets.list")).findings;
  expect(await refusal(agent("secrets.override", { finding }))).toBe("PERSON_REQUIRED");
  expect(await refusal(person("secrets.override", { finding: "zz" }))).toBe("NOT_FOUND");
  await person("secrets.override", { finding: finding.slice(0, 8), message: "A sample" });
  expect(await guard()).toBe("not refused");
  expect(await guard({ texts: [{ name: "note", text: TOKEN }] })).toBe("not refused");

  repo.write({ "a.txt": `moved\n${TOKEN}\n${OTHER}` });
  await agent("propose", {});
  await person("rebuild");
  expect(await person("secrets.list")).toMatchObject({
    open: 1,
    overridden: 2,
    findings: [{ line: 3, status: "open" }, { line: 1 }, { line: 2 }],
  });
});

test("each content is read once, and not at all by a write", async () => {
  const { workspace, repo, person, agent, proposal } = await proposing({
    "big.txt": `${"x ".repeat(1024)}${TOKEN}`,
  });
  const tables = "SELECT 1 FROM sqlite_schema WHERE name LIKE 'secret%'";
  expect((await workspace.db.refresh()).get(tables)).toBeUndefined();
  const [{ content }] = (await person("secrets.list", { subject: proposal })).findings;
  repo.write({ "a.txt": "more" });
  await agent("propose", {});
  const read = vi.spyOn(workspace.ledger, "content");
  expect((await person("secrets.list")).findings[0].events).toHaveLength(2);
  expect(read).not.toHaveBeenCalledWith(content);
});

test("committed globs count only from the pinned ref, and each says what it matched", async () => {
  const { repo, person } = await proposing(
    { "samples/a": TOKEN, "samples/b": OTHER, "leak.js": TOKEN, "mine.txt": TOKEN },
    { ".countersign/secrets-ignore": "\ufeff# Samples\r\nsamples/\r\n\r\n*.none\r\n" },
  );
  expect(await person("secrets.list")).toMatchObject({
    open: 4,
    warnings: [expect.stringContaining("trust pin")],
  });
  repo.git("branch", "reviewed");
  await person("trust.set", { ref: "reviewed" });
  repo.write({ ".countersign/secrets-ignore": "*\n" });
  repo.commit();
  mkdirSync(homePath(), { recursive: true });
  writeFileSync(homePath("secrets-ignore"), "mine.txt\n");
  onTestFinished(() => rmSync(homePath("secrets-ignore")));

  expect(await person("secrets.list")).toMatchObject({
    findings: [{ path: "leak.js" }],
    exclusions: [
      { glob: "samples/", files: 2, findings: 2 },
      { glob: "*.none", files: 0, findings: 0 },
      { glob: "mine.txt", files: 1, source: homePath("secrets-ignore") },
    ],
    warnings: [],
  });
});

test("a program is refused a secret before anything is stored, unless it was added as local", async () => {
  const { person, start, run } = await openRunStore();
  const command = [process.execPath, "-p", `'{"body":"ok"}'`];
  await person("runner.add", { name: "far", kind: "command", command });
  await person("runner.add", { name: "near", kind: "command", command, remote: false });
  const parts = [...TASK.parts, { role: "note", addedBy: "person", text: TOKEN }];
  const { eventCount } = await person("status");

  expect(await refusal(start("far", { parts }))).toBe("SECRET_FOUND");
  expect(await person("status")).toMatchObject({ eventCount });
  expect(await run("near", { parts })).toMatchObject({ status: "succeeded" });
  expect(await run("far")).toMatchObject({ status: "succeeded" });
});

test("no secret and no private fact reaches an embeddings endpoint", async () => {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await text(request));
    response.end(JSON.stringify({ data: [{ embedding: [1] }] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  await writeSettings(homePath("embeddings.json"), { baseUrl, model: "m" });
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(homePath("embeddings.json"));
  });
  const { workspace, agent } = await openTestStore();
  await seed(workspace, "memory", [
    fact("key", `The key is ${TOKEN}`),
    fact("own", "Salaries", { agent_ref: "persona.ops", promotion_status: "private" }),
  ]);

  const report = vi.fn();
  for (const about of [TOKEN, "key"]) await agent("context.preview", { about }, { report });
  expect(report).not.toHaveBeenCalled();
  expect(bodies.map((body) => JSON.parse(body).input)).toEqual([
    ["[redacted]"],
    [expect.stringContaining("The key is [redacted]")],
    ["key"],
  ]);
  expect(bodies.join()).not.toContain(TOKEN);
});
