import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { AGENT, as, CLI, PERSON } from "./support/cli.js";
import { repository, scratchFolder } from "./support/folders.js";
import { asHere } from "./support/in-process.js";
import { startMcp } from "./support/mcp.js";
import { openPlainReview } from "./support/plain-review.js";
import { openReview } from "./support/review.js";
import { openTestStore } from "./support/store.js";

test("an agent proposes, hears the review, replies and revises, across a restart", async () => {
  const repo = repository({ "pay.js": "one\ntwo\n" });
  const { person } = await openTestStore(repo.root);
  const first = await startMcp(repo.root, { env: { COUNTERSIGN_ACTOR: PERSON } });
  repo.write({ "pay.js": "one\n2\n" });
  const { proposalId: proposal, ...proposed } = await first.call("propose", { title: "Count" });
  expect(proposed.files).toEqual(["modified pay.js"]);
  expect((await person("inbox")).items).toMatchObject([{ title: "Count", actor: AGENT }]);

  const waiting = first.call("wait", { proposal });
  await person("comment", { proposal, path: "pay.js", line: 2, message: "Spell it" });
  const [comment] = (await waiting).items;
  expect(comment).toMatchObject({ path: "pay.js", lines: { start: 2 }, quote: "2" });
  await first.client.close();

  await person("decide", { revision: proposal, value: "needs_changes", message: "See above" });
  const { call } = await startMcp(repo.root);
  expect(await call("wait", { proposal })).toMatchObject({
    status: "needs_changes",
    items: [{ type: "decision", body: "See above" }],
  });
  await call("comment", { replyTo: comment.id, message: "Done" });
  repo.write({ "pay.js": "one\nTwo\n" });
  const { revisionId, ...revised } = await call("propose");
  expect(revised).toMatchObject({ proposalId: proposal, revisionNumber: 2 });
  await call("report_check", { proposal, name: "unit", exitCode: 0 });

  const stillOpen = await call("wait", { proposal, timeout: 0.05 });
  expect(stillOpen.next).toMatch(/^Still open/);
  expect(stillOpen.items).toBeUndefined();
  await person("decide", { revision: revisionId, value: "accepted" });
  expect(await call("wait", { proposal })).toMatchObject({ items: [{ value: "accepted" }] });
  expect((await person("proposal", { id: proposal })).checks).toMatchObject([{ observed: false }]);
});

test("a client of the newest protocol is served, and named, too", async () => {
  const { cwd, proposal, read } = await openPlainReview();
  const options = { versionNegotiation: { mode: "auto" } };
  const { call, client } = await startMcp(cwd, { name: "codex-mcp-client", options });
  await call("comment", { proposal, message: "Hello" });
  expect(client.getNegotiatedProtocolVersion() >= "2026").toBe(true);
  expect((await read()).comments).toMatchObject([{ actor: "agent:codex" }]);
});

test("a linked worktree that the agent names is captured, and another repository is not", async () => {
  const repo = repository({ "a.txt": "a\n" });
  const linked = join(scratchFolder(), "linked");
  repo.git("worktree", "add", "--quiet", "-b", "work", linked);
  writeFileSync(join(linked, "b.txt"), "b\n");
  const other = repository();
  other.write({ "c.txt": "c\n" });

  const { call } = await startMcp(repo.root);
  expect((await call("propose", { worktree: linked })).files).toEqual(["added b.txt"]);
  for (const worktree of [other.root, scratchFolder(), "absent", "a.txt"])
    expect((await call("propose", { worktree })).error.message).toMatch(/not a worktree/);
  for (const cwd of [repo.root, linked])
    expect((await asHere(cwd, PERSON)("inbox")).items).toMatchObject([
      { origin: "work in linked" },
    ]);
});

test("ten proposals through one server and one from each of ten processes are twenty", async () => {
  const repo = repository({ "a.txt": "a\n" });
  const files = Array.from({ length: 20 }, (_, n) => `${n}.txt`);
  repo.write(Object.fromEntries(files.map((file) => [file, file])));
  const { call } = await startMcp(repo.root);
  await Promise.all(
    files.map((file, n) =>
      n < 10
        ? call("propose", { title: file, paths: [file] })
        : as(repo.root, AGENT)("propose", "-m", file, file),
    ),
  );
  const { items } = await asHere(repo.root, PERSON)("inbox");
  expect(items.map(({ title }) => title).sort()).toEqual(files.toSorted());
});

test("a server killed while it writes loses nothing acknowledged, and needs no clean-up", async () => {
  const { cwd, proposal, read, person } = await openPlainReview();
  const { call, pid } = await startMcp(cwd);
  const acknowledged = [];
  const write = async (message) => {
    await call("comment", { proposal, message });
    if (acknowledged.push(message) === 20) process.kill(pid, "SIGKILL");
  };
  const writer = async (name) => {
    for (let n = 0; ; n++) await write(`${name} ${n}`);
  };
  await Promise.allSettled(["a", "b", "c"].map(writer));
  expect(acknowledged.length).toBeGreaterThanOrEqual(20);

  await (await startMcp(cwd)).call("comment", { proposal, message: "after" });
  const stored = (await read()).comments.map(({ body }) => body);
  expect(stored).toEqual(expect.arrayContaining([...acknowledged, "after"]));
  expect((await person("verify")).ok).toBe(true);
});

test("standard output holds only protocol, and the server ends with its input", async () => {
  const { cwd, repo, proposal } = await openReview();
  repo.write({ "more.js": "more\n" });
  const env = { ...process.env, COUNTERSIGN_DEBUG: "1", GIT_TRACE: "1", DEBUG: "*" };
  const server = spawn(process.execPath, [CLI, "mcp", "--json"], { cwd, env });
  const send = (message) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "builder", version: "1" };
  send({
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
  });
  send({ method: "notifications/initialized" });
  server.stdin.write("not JSON\n");
  send({ id: 2, method: "tools/call", params: { name: "wait", arguments: { proposal } } });
  send({ id: 3, method: "tools/call", params: { name: "propose", arguments: {} } });
  send({ id: 4, method: "tools/call", params: { name: "show", arguments: { id: "nothing" } } });

  const ended = once(server, "close");
  const messages = [];
  for await (const line of createInterface(server.stdout))
    if (messages.push(JSON.parse(line)) === 3) server.stdin.end();
  expect(messages.map(({ jsonrpc, id }) => `${jsonrpc} ${id}`).sort()).toEqual([
    "2.0 1",
    "2.0 3",
    "2.0 4",
  ]);
  expect(messages.find(({ id }) => id === 4).result.isError).toBe(true);
  expect(await ended).toEqual([0, null]);
});

test("`wait <question>` ends with the answer, while the proposal stays open", async () => {
  const { cwd, proposal, agent, person } = await openPlainReview();
  const { questionId } = await agent("ask", { proposal, message: "Keep the flag?" });
  const command = asHere(cwd, AGENT);
  expect(await command("wait", questionId, "--timeout", "0")).toMatchObject({ exit: 4 });
  const waiting = command("wait", questionId.slice(0, 10));
  await person("answer", { question: questionId, message: "Yes" });
  expect(await waiting).toMatchObject({
    exit: 0,
    status: "open",
    questions: [{ answers: [{ body: "Yes" }] }],
  });
  expect(await command("wait", proposal, "--timeout", "0")).toMatchObject({ exit: 4 });
});
