import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test } from "vitest";
import { repository } from "../../../test/support/folders.js";
import { connect } from "../../../test/support/mcp.js";
import { openPlainReview } from "../../../test/support/plain-review.js";
import { sampleEvent } from "../../../test/support/source-events.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { sha256 } from "../../base/hash.ts";
import { homePath } from "../../store/workspace/home.ts";
import { operations } from "../operations/registry.ts";
import { startSharedServer } from "./shared-server.ts";

const ORIGIN = "https://review.example.com";

async function served(options, store) {
  const review = store ?? (await openPlainReview());
  const logged = [];
  const serving = {
    host: "127.0.0.1",
    port: 0,
    requestsPerMinute: 6_000,
    log: (line) => logged.push(line),
    ...options,
  };
  const server = await startSharedServer(review.workspace, serving);
  let closed;
  const close = () => (closed ??= server.close());
  onTestFinished(close);
  const url = `http://127.0.0.1:${server.port}`;
  const tokenFor = async (actor, terms) =>
    (await review.person("token.create", { actor, ...terms })).token;
  const begin = (token, path, method, headers) =>
    request(url + path, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        "idempotency-key": crypto.randomUUID(),
        ...headers,
      },
    });
  async function send(token, path, body, headers) {
    const [response] = await once(
      begin(token, path, body ? "POST" : "GET", headers).end(JSON.stringify(body)),
      "response",
    );
    const answer = await text(response);
    return {
      status: response.statusCode,
      headers: response.headers,
      body: answer.startsWith("{") ? JSON.parse(answer) : answer,
    };
  }
  return { ...review, url, logged, close, tokenFor, begin, send };
}

test("every route answers each role as its operation says", async () => {
  const { tokenFor, send } = await served();
  const tokens = {
    stranger: "none",
    federation: await tokenFor("agent:other-instance", { role: "federation" }),
    reader: await tokenFor("person:reader@example.com", { role: "reader" }),
    agent: await tokenFor("agent:remote"),
    reviewer: await tokenFor("person:lead@example.com"),
  };
  const admitted = {
    read: ["reader", "agent", "reviewer"],
    write: ["agent", "reviewer"],
    person: ["reviewer"],
  };
  const reviewersOnly = ["doc.run", "state.review", "run.cancel", "rebuild"];
  expect(operations.map(({ name }) => name)).toEqual(expect.arrayContaining(reviewersOnly));

  for (const { name, access, local, usesFiles } of operations) {
    for (const [role, token] of Object.entries(tokens)) {
      const { status } = await send(token, `/api/${name}`, access === "read" ? undefined : {});
      const mayCall = admitted[reviewersOnly.includes(name) ? "person" : access].includes(role);
      if (role === "stranger") expect(status, name).toBe(401);
      // Each may call it, and the missing input is then refused.
      else if (name === "federation.answer") expect(status, role).toBe(400);
      else if (role === "federation") expect(status, name).toBe(403);
      else if (local) expect(status, name).toBe(404);
      else if (mayCall && !usesFiles)
        expect([200, 400, 404, 409], `${role} ${name}`).toContain(status);
      else expect(status, `${role} ${name}`).toBe(403);
    }
  }
  for (const path of [
    "/api/session",
    "/api/changes",
    "/api/requests/x",
    "/api/content/x",
    "/api/openapi.json",
    "/mcp",
  ]) {
    expect((await send(tokens.stranger, path)).status, path).toBe(401);
    expect((await send(tokens.federation, path)).status, path).toBe(403);
  }
});

test("the actor comes from the token, and neither token nor content is logged or stored", async () => {
  const { tokenFor, send, read, logged, proposal } = await served();
  const token = await tokenFor("agent:remote");
  const comment = { proposal, message: "Confidential" };
  await send(token, "/api/comment", comment);
  const posing = await send(token, "/api/comment", {
    ...comment,
    actor: "person:lead@example.com",
  });
  expect(posing.status).toBe(400);
  await send(token, "/api/search?text=Confidential");
  await send(token, `/Confidential?token=${token}`);
  expect((await read()).comments).toMatchObject([{ actor: "agent:remote" }]);
  expect(JSON.parse(logged[0])).toMatchObject({
    method: "POST",
    route: "/api/comment",
    status: 200,
    actor: "agent:remote",
  });
  const kept = readdirSync(homePath("tokens"), { recursive: true }).filter((name) =>
    name.endsWith(".json"),
  );
  const everything = [
    ...logged,
    ...kept.map((name) => name + readFileSync(join(homePath("tokens"), name), "utf8")),
  ].join();
  expect(everything).not.toMatch(new RegExp(`Confidential|${token}`));
});

test("an agent's token gets no open finding, and a person's gets the text as it is", async () => {
  const { tokenFor, send, person } = await served();
  const secret = ["ghp", "aB3".repeat(12)].join("_");
  const { documentId, versionId } = await person("doc.new", { title: "Keys", body: "None\n" });
  const edit = { document: documentId, base: versionId, body: `${secret}\n`, summary: secret };
  const { proposalId } = await person("doc.propose", edit);
  const [agent, lead] = [await tokenFor("agent:remote"), await tokenFor("person:lead@example.com")];
  const read = async (token, path) => JSON.stringify((await send(token, `/api/${path}`)).body);
  for (const path of [`proposal?id=${proposalId}`, `diff?proposal=${proposalId}`, "log"]) {
    expect(await read(agent, path)).toContain("[redacted]");
    expect(await read(agent, path)).not.toContain(secret);
    expect(await read(lead, path)).toContain(secret);
  }
  const [{ change }] = (await person("proposal", { id: proposalId })).revisions;
  const content = `content/${change.body}`;
  expect(await read(agent, content)).toContain("SECRET_FOUND");
  expect(await read(lead, content)).toContain(secret);
});

test("an agent's token gets no open finding in bytes, in an encoded patch or by sync", async () => {
  const repo = repository({ "a.txt": "a\n" });
  const { tokenFor, send, person } = await served({}, await openTestStore(repo.root));
  const [agent, lead] = [await tokenFor("agent:remote"), await tokenFor("person:lead@example.com")];
  const secret = ["ghp", "aB3".repeat(12)].join("_");
  const files = {
    "wide.txt": Buffer.from(`\uFEFF${secret}\n`, "utf16le"),
    "latin.txt": Buffer.from(`caf\u00E9 ${secret}\n`, "latin1"),
  };
  repo.write(files);
  const paths = [];
  for (const [path, bytes] of Object.entries(files)) {
    const { revisionId } = await person("propose", { paths: [path], new: true });
    const hash = sha256(bytes);
    paths.push(`diff?proposal=${revisionId}`, `content/bytes:${hash}`);
    paths.push(`exchange.contents?hashes=${hash}`);
  }
  const codesFor = (token) =>
    Promise.all(paths.map(async (path) => (await send(token, `/api/${path}`)).body.error?.code));
  expect(await codesFor(agent)).toEqual(paths.map(() => "SECRET_FOUND"));
  expect(await codesFor(lead)).toEqual(paths.map(() => undefined));
  await person("secrets.override", { finding: (await person("secrets.list")).findings[0].id });
  expect(await codesFor(agent)).toEqual(paths.map(() => undefined));
});

test("a revoked or expired token is refused at once, and its stream ends", async () => {
  const { agent, person, tokenFor, begin, send, proposal } = await served();
  const token = await tokenFor("agent:remote");
  const [changes] = await once(begin(token, "/api/changes").end(), "response");
  await person("token.revoke", { id: "agent:remote" });
  await agent("comment", { proposal, message: "Later" });
  expect(await text(changes)).not.toContain('"position":2');
  expect((await send(token, "/api/inbox")).status).toBe(401);
  expect((await send(await tokenFor("agent:brief", { days: 1e-12 }), "/api/inbox")).status).toBe(
    401,
  );
  expect(await refusal(tokenFor("agent:remote", { role: "reviewer" }))).toBe("INVALID_INPUT");
});

test("a wait that is open when its token is revoked returns nothing written afterwards", async () => {
  const { person, tokenFor, send, proposal, url } = await served();
  const agents = ["agent:waiting", "agent:polling", "agent:mcp"];
  const [waiting, polling, overMcp] = await Promise.all(agents.map((actor) => tokenFor(actor)));
  const requestInit = { headers: { authorization: `Bearer ${overMcp}` } };
  const mcp = await connect(
    new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }),
  );
  const waits = [
    send(waiting, `/api/wait?proposal=${proposal}`).then(({ body }) => body),
    send(polling, "/api/feedback", { proposal }).then(({ body }) => body),
    mcp.call("wait", { proposal }),
  ];
  const blocked = async () => (await person("inbox")).items[0].blocked;
  await expect.poll(blocked, { timeout: 30_000 }).toHaveLength(3);
  for (const id of agents) await person("token.revoke", { id });
  await person("decide", { revision: proposal, value: "rejected", message: "Not for you" });
  for (const answer of await Promise.all(waits))
    expect(answer).toEqual({ error: expect.objectContaining({ code: "UNAUTHENTICATED" }) });

  const { body } = await send(await tokenFor("agent:polling"), "/api/feedback", { proposal });
  expect(body.items).toMatchObject([{ type: "decision" }]);
});

test("an upload stops when its token is revoked", async () => {
  const { person, tokenFor, begin } = await served();
  const count = async () => (await person("log", { type: "source.observed" })).events.length;
  const upload = begin(await tokenFor("agent:remote"), "/api/ingest", "POST");
  const answered = once(upload, "response");
  upload.write(`${JSON.stringify(sampleEvent(1))}\n`);
  await expect.poll(count, { timeout: 30_000 }).toBe(1);
  await person("token.revoke", { id: "agent:remote" });
  upload.end(`${JSON.stringify(sampleEvent(2))}\n`);
  expect(await text((await answered)[0])).toContain("UNAUTHENTICATED");
  expect(await count()).toBe(1);
});

test("an actor over its rate is told when to return, and others go on", async () => {
  const { tokenFor, send } = await served({ requestsPerMinute: 1 });
  const [busy, calm] = [await tokenFor("agent:busy"), await tokenFor("agent:calm")];
  const answers = [
    await send(busy, "/api/inbox"),
    await send(busy, "/api/inbox"),
    await send(calm, "/api/inbox"),
  ];
  expect(answers.map(({ status }) => status)).toEqual([200, 429, 200]);
  expect(Number(answers[1].headers["retry-after"])).toBeGreaterThan(0);
});

test("behind a proxy, only its origin is served, with a secure cookie", async () => {
  const { tokenFor, send } = await served({ origin: ORIGIN });
  const token = await tokenFor("person:lead@example.com");
  const proxied = { host: "review.example.com" };
  const { headers } = await send("", `/stream?token=${token}`, undefined, proxied);
  expect(headers["set-cookie"][0]).toContain("Secure");
  const statusWith = async (more) =>
    (await send(token, "/api/inbox", undefined, { ...proxied, ...more })).status;
  expect(await statusWith({ origin: ORIGIN })).toBe(200);
  expect(await statusWith({ origin: "http://review.example.com" })).toBe(403);
  expect(await statusWith({ host: "elsewhere.example" })).toBe(403);
});

test("an address beyond loopback needs a public origin and a token", async () => {
  const { workspace, person } = await openPlainReview();
  const start = (origin) =>
    refusal(startSharedServer(workspace, { host: "0.0.0.0", port: 0, origin }));
  expect(await start(ORIGIN)).toBe("UNSAFE_ADDRESS");
  await person("token.create", { actor: "agent:remote" });
  expect([await start(), await start("http://review.example.com")]).toEqual([
    "UNSAFE_ADDRESS",
    "INVALID_INPUT",
  ]);
});

test("health needs no token, and fails when the store cannot be read", async () => {
  const { workspace, send } = await served();
  expect(await send("", "/health")).toMatchObject({ status: 200, body: { ok: true } });
  await workspace.ledger.log.close();
  expect(await send("", "/health")).toMatchObject({ status: 503, body: { ok: false } });
});

test("MCP over HTTP acts as the token's agent, within its role, and offers nothing local", async () => {
  const { url, tokenFor, read, proposal } = await served();
  async function connect(token) {
    const client = new Client({ name: "claims-another-name", version: "1" });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
    onTestFinished(() => client.close());
    return client;
  }
  const comment = { name: "comment", arguments: { proposal, message: "From afar" } };
  const client = await connect(await tokenFor("agent:remote"));
  expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain("propose");
  await client.callTool(comment);
  const reader = await connect(await tokenFor("agent:reader", { role: "reader" }));
  expect((await reader.callTool(comment)).content[0].text).toContain("FORBIDDEN");
  expect((await read()).comments).toMatchObject([{ actor: "agent:remote", body: "From afar" }]);
  await expect(connect(await tokenFor("person:lead@example.com"))).rejects.toThrow("FORBIDDEN");
});

test("shutdown answers the write and the wait that are under way", async () => {
  const { tokenFor, begin, close, read, proposal } = await served();
  const token = await tokenFor("agent:remote");
  const [waiting, writing] = [[`/api/wait?proposal=${proposal}`], ["/api/comment", "POST"]].map(
    ([path, method]) => begin(token, path, method, { expect: "100-continue" }),
  );
  const answers = [waiting, writing].map((each) => once(each, "response"));
  await Promise.all([once(waiting.end(), "continue"), once(writing, "continue")]);
  const closing = close();
  writing.end(JSON.stringify({ proposal, message: "Just in time" }));
  expect((await Promise.all(answers)).map(([response]) => response.resume().statusCode)).toEqual([
    200, 200,
  ]);
  await closing;
  expect((await read()).comments).toHaveLength(1);
});
