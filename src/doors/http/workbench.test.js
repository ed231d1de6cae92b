import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { PERSON } from "../../../test/support/cli.js";
import { openPlainReview } from "../../../test/support/plain-review.js";
import { openReview } from "../../../test/support/review.js";
import { refusal } from "../../../test/support/store.js";
import { limits } from "../../base/limits.ts";
import { operations } from "../operations/registry.ts";
import { api } from "./api.ts";
import { runningWorkbench, startWorkbench } from "./workbench.ts";

async function served(open = openPlainReview) {
  const review = await open();
  const { origin, token, close } = await startWorkbench(review.workspace, PERSON);
  onTestFinished(close);
  const owner = { authorization: `Bearer ${token}` };
  // Not `fetch`, which will not send a Host of our choosing.
  async function send(path, { headers = owner, body } = {}) {
    const sent = request(origin + path, { method: body === undefined ? "GET" : "POST", headers });
    const [response] = await once(sent.end(body), "response");
    const answer = await text(response);
    const isJson = response.headers["content-type"]?.includes("json");
    return {
      status: response.statusCode,
      headers: response.headers,
      body: isJson ? JSON.parse(answer) : answer,
    };
  }
  const post = (name, input, key, headers = owner) =>
    send(`/api/${name}`, {
      headers: { ...headers, "idempotency-key": key },
      body: JSON.stringify(input),
    });
  return { ...review, origin, token, owner, send, post };
}

/** What a browser sends once it has signed in. */
const signedInBy = ({ headers, body }) => ({
  cookie: headers["set-cookie"][0].split(";")[0],
  "token-half": body,
});

describe("guards", () => {
  test("strangers are refused on every route before anything is read or written", async () => {
    const { send, post, owner, revision, read } = await served();
    const strangers = [
      [401, {}],
      [401, (await served()).owner],
      [403, { ...owner, origin: "http://elsewhere.example" }],
      [403, { ...owner, origin: "null" }],
      [403, { ...owner, host: "elsewhere.example" }],
      [403, { ...owner, "sec-fetch-site": "same-site" }],
    ];
    const paths = Object.keys((await send("/api/openapi.json")).body.paths);
    for (const [status, headers] of strangers) {
      for (const path of paths) expect((await send(path, { headers })).status, path).toBe(status);
      expect((await post("decide", { revision, value: "accepted" }, "k", headers)).status).toBe(
        status,
      );
    }
    expect((await read()).decisions).toEqual([]);
  });

  test("signing in puts half of the token in a strict, HttpOnly cookie of this store, and gives the page half", async () => {
    const [first, second] = [await served(), await served()];
    const signIn = ({ send, token }) => send("/sign-in", { headers: {}, body: token });
    const answer = await signIn(first);
    const { cookie, "token-half": half } = signedInBy(answer);
    expect(answer.headers["set-cookie"][0]).toMatch(/; HttpOnly; SameSite=Strict/);
    expect(answer.headers["content-security-policy"]).toContain("default-src 'self'");
    expect(answer.headers["cache-control"]).toBe("no-store");
    const [name] = cookie.split("=");
    expect(signedInBy(await signIn(second)).cookie).not.toContain(name);

    const actorWith = async (headers, query = "") =>
      (await first.send(`/api/session${query}`, { headers })).body.actor;
    expect(await actorWith({ cookie, "token-half": half })).toBe(PERSON);
    expect(await actorWith({ cookie }, `?token-half=${half}`)).toBe(PERSON);
    for (const alone of [{ cookie }, { "token-half": half }, { cookie: `${name}=${first.token}` }])
      expect(await actorWith(alone)).toBeUndefined();
    expect((await signIn({ ...first, token: "wrong" })).headers).not.toHaveProperty("set-cookie");
  });

  test.each(["localhost:9000", "127.0.0.1:9000", "[::1]:9000", "localhost"])(
    "through a forward from %s, it signs in and takes writes from that address alone",
    async (host) => {
      const { send, post, token, origin, proposal, read } = await served();
      const answer = await send("/sign-in", { headers: { host }, body: token });
      const own = { host, origin: `http://${host}`, ...signedInBy(answer) };
      const statusWith = async (changes) =>
        (await post("comment", { proposal, message: "Hi" }, "k", { ...own, ...changes })).status;

      expect(await statusWith({ cookie: "" })).toBe(401);
      for (const foreign of [
        { origin },
        { origin: "http://localhost:9001" },
        { "sec-fetch-site": "same-site" },
        { host: "localhost.example:9000", origin: "http://localhost.example:9000" },
      ]) {
        expect(await statusWith(foreign)).toBe(403);
      }
      expect((await read()).comments).toEqual([]);
      expect(await statusWith({})).toBe(200);
    },
  );

  test("operations that run commands or read paths are not offered", async () => {
    const { post, proposal } = await served();
    expect((await post("check", { proposal, command: ["true"] }, "k")).status).toBe(404);
  });

  test("content is never served as a page", async () => {
    const { send, person, revision } = await served(openReview);
    const [{ after }] = (await person("code.files", { revision })).files;
    expect(await send(`/api/content/${after.content}?type=text/html`)).toMatchObject({
      body: "one\n2\nthree\nfour\n",
      headers: { "content-type": "application/octet-stream", "content-disposition": "attachment" },
    });
  });
});

test("a write's outcome can be looked up, and its replay has no second effect", async () => {
  const { send, post, read, proposal } = await served();
  const comment = (message) => post("comment", { proposal, message }, "request-1");
  expect((await send("/api/requests/request-1")).body).toEqual({ recorded: false });
  const { body } = await comment("Once");
  expect((await send("/api/requests/request-1")).body).toEqual({
    recorded: true,
    eventId: body.commentId,
  });
  expect((await comment("Once")).body).toEqual(body);
  expect(await comment("Twice")).toMatchObject({
    status: 409,
    body: { error: { code: "KEY_CONFLICT" } },
  });
  expect((await read()).comments).toMatchObject([{ actor: PERSON, body: "Once" }]);
});

test("bad requests are refused with a cause", async () => {
  const { send, owner } = await served();
  const keyed = { ...owner, "idempotency-key": "k" };
  const answers = [
    await send("/api/comment", { body: "{}" }),
    await send("/api/comment", { headers: keyed, body: "{" }),
    await send("/api/comment", { headers: keyed, body: "null" }),
    await send("/api/log?limit=many"),
    await send("/api/show?id=nothing"),
    await send("/api/comment", {
      headers: { ...keyed, "content-length": limits.inputBytes + 1 },
      body: "",
    }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([400, 400, 400, 400, 404, 413]);
  expect(answers.filter(({ body }) => !body.error.hint)).toEqual([]);
});

test("changes are announced once they can be read", async () => {
  const { origin, owner, agent, proposal } = await served();
  const { body } = await fetch(`${origin}/api/changes`, { headers: owner });
  const stream = body.pipeThrough(new TextDecoderStream()).getReader();
  expect((await stream.read()).value).toContain('{"position":1}');
  await agent("comment", { proposal, message: "News" });
  expect((await stream.read()).value).toContain('{"position":2}');
  await stream.cancel();
});

test("the OpenAPI document lists every route, and results fit it", async () => {
  const { send, workspace, proposal, revision } = await served();
  const { paths } = (await send("/api/openapi.json")).body;
  expect(
    operations.filter(({ name, local }) => Boolean(paths[`/api/${name}`]) === Boolean(local)),
  ).toEqual([]);
  const routed = api(workspace, "store", AbortSignal.abort()).routes.filter(
    ({ path }) => path !== "/*",
  );
  expect(routed.map(({ path }) => `/api${path.replace(/:(\w+)/, "{$1}")}`).sort()).toEqual(
    Object.keys(paths).sort(),
  );
  const reads = {
    inbox: "all=true&limit=5",
    show: `id=${proposal}`,
    event: `id=${revision}`,
    log: "",
    search: "text=count",
  };
  for (const [name, query] of Object.entries(reads)) {
    const { output } = operations.find((operation) => operation.name === name);
    expect(output.safeParse((await send(`/api/${name}?${query}`)).body).error).toBeUndefined();
  }
});

test("a running workbench is found for its owner alone, and its port is not taken over", async () => {
  const { workspace, origin, token } = await served();
  expect(await runningWorkbench(workspace, PERSON)).toEqual({ origin, token });
  expect(await runningWorkbench(workspace, "person:other@example.com")).toBeUndefined();
  expect(await refusal(startWorkbench(workspace, PERSON, Number(new URL(origin).port)))).toBe(
    "PORT_IN_USE",
  );
});
