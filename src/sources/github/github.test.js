import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { skipBackoffs } from "../../../test/support/pauses.js";
import {
  loopbackService,
  SECRET,
  signature,
  storeWith,
  testConformance,
  until,
} from "../../../test/support/sources.js";
import { refusal } from "../../../test/support/store.js";
import { sha256 } from "../../base/hash.ts";
import { checkedEvent } from "../store.ts";
import github from "./module.ts";

const TOKEN = "token-for-the-loopback-server";
Object.assign(process.env, { GITHUB_TOKEN: TOKEN, GITHUB_WEBHOOK_SECRET: SECRET });

const require = createRequire(import.meta.url);
const examples = require("@octokit/webhooks-examples");
const examplesOf = (name) => examples.find((each) => each.name === name).examples;
const PLACE = "Codertocat/Hello-World";
const at = (minute) => new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString().replace(".000", "");
const issueAt = (number, minute, fields) => ({
  html_url: `https://github.com/${PLACE}/issues/${number}`,
  number,
  title: `Issue ${number}`,
  state: "open",
  updated_at: at(minute),
  ...fields,
});

/** An Enterprise server's REST API, with three items on a page. */
async function server(lists = {}) {
  const service = await loopbackService(({ url, headers }) => {
    if (service.isExpired || headers.authorization !== `Bearer ${TOKEN}`) {
      return { status: 401, json: { message: "Bad credentials" } };
    }
    if (service.allowance-- <= 0) {
      return { status: 403, headers: { "x-ratelimit-remaining": 0, "x-ratelimit-reset": 1 } };
    }
    const [, path] = url.pathname.split(`/api/v3/repos/${PLACE.toLowerCase()}`);
    if (service.renamedTo && path !== undefined) {
      return { status: 301, headers: { location: `/api/v3/repositories/7${path}${url.search}` } };
    }
    const list = (path ?? url.pathname.split("/repositories/7")[1]).slice(1);
    if (!list) return { json: { full_name: service.renamedTo ?? PLACE } };
    const { since = "", page = 1 } = Object.fromEntries(url.searchParams);
    const all = (lists[list] ?? [])
      .filter(({ updated_at = "" }) => !since || updated_at > since)
      .sort((a, b) => a.updated_at?.localeCompare(b.updated_at));
    const json = structuredClone(all.slice((page - 1) * 3, page * 3));
    const etag = `"${sha256(JSON.stringify(json))}"`;
    url.searchParams.set("page", Number(page) + 1);
    const link = all.length > page * 3 && { link: `<${url}>; rel="next"` };
    service.afterAnswer?.();
    return headers["if-none-match"] === etag
      ? { status: 304 }
      : { headers: { etag, ...link }, json };
  });
  const setting = { module: "github", place: PLACE, options: { url: `${service.origin}/api/v3` } };
  return Object.assign(service, { setting });
}

function signed(event, payload) {
  const body = JSON.stringify(payload);
  return [body, { "x-github-event": event, "x-hub-signature-256": `sha256=${signature(body)}` }];
}

describe("conformance", () =>
  testConformance(github, async () => {
    const issues = [1, 2, 3, 4].map((number) => issueAt(number, number));
    const service = await server({ issues });
    const cut = () => Object.assign(service, { isExpired: true });
    return { ...service.setting, change: () => issues.push(issueAt(5, 5)), cut };
  }));

test("paging misses nothing: many in one second, an empty page, an edit between pages", async () => {
  const issues = [1, 2, 3, 9, 9, 9, 9, 9, 10].map((minute, index) => issueAt(index + 1, minute));
  const service = await server({ issues });
  const link = `<${service.setting.options.url}/repos/${PLACE.toLowerCase()}/issues>; rel="next"`;
  service.faults.push({ json: [], headers: { link } });
  service.afterAnswer = () => Object.assign(issues[0], { state: "closed", updated_at: at(20) });
  const { pull, health, workspace } = await storeWith(service.setting);
  expect(await pull()).toMatchObject({ status: "pulled", created: 10 });
  expect((await health()).watermark).toBe("2026-01-01T00:20:00.000Z");

  const head = await workspace.ledger.log.head();
  await pull();
  await pull();
  expect(service.requests.slice(-3).map(({ status }) => status)).toEqual([304, 304, 304]);
  expect(await workspace.ledger.log.head()).toBe(head);
});

test("more pull requests than the rate limit allows arrive over several pulls", async () => {
  const numbers = Array.from({ length: 9 }, (_, index) => index + 1);
  const page = (number) => `https://github.com/${PLACE}/pull/${number}`;
  const reviewOf = (number) => [
    `pulls/${number}/reviews`,
    [{ html_url: `${page(number)}#review`, state: "APPROVED", submitted_at: at(1) }],
  ];
  const service = await server({
    issues: numbers.map((number) =>
      issueAt(number, 1, { html_url: page(number), pull_request: {} }),
    ),
    ...Object.fromEntries(numbers.map(reviewOf)),
  });
  const { pull, events } = await storeWith(service.setting);
  skipBackoffs();
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const statuses = [];
  for (let hour = 0; hour < 6; hour++) {
    vi.setSystemTime(Date.now() + 3_600_000);
    service.allowance = 8;
    statuses.push((await pull()).status);
  }
  expect([statuses[0], statuses.at(-1)]).toEqual(["failed", "pulled"]);
  expect(await events()).toHaveLength(18);
  expect(
    service.requests.filter(({ url, status }) => /reviews/.test(url) && status === 200),
  ).toHaveLength(9);
});

test("a renamed repository keeps its records, by polling and by webhook", async () => {
  const issues = [issueAt(1, 1)];
  const service = await server({ issues });
  const { pull, watch, events } = await storeWith(service.setting);
  await pull();
  service.renamedTo = "Acme/Greeter";
  const renamed = (minute, state) =>
    issueAt(1, minute, { state, html_url: "https://github.com/Acme/Greeter/issues/1" });
  issues[0] = renamed(2, "closed");
  await pull();
  const deliver = await watch({ port: 0 });
  const payload = { action: "reopened", repository: { full_name: "Acme/Greeter" } };
  expect(await deliver(...signed("issues", { ...payload, issue: renamed(3, "open") }))).toBe(200);
  expect((await events()).map((event) => event.candidate_state_refs)).toEqual(
    Array(3).fill(["github.codertocat.hello-world.1"]),
  );
});

test("an issue that only a comment touched is no news, and one that is reopened is", async () => {
  const issues = [];
  const { pull } = await storeWith((await server({ issues })).setting);
  const created = [];
  for (const [minute, state] of ["open", "open", "closed", "open", "closed"].entries()) {
    issues[0] = issueAt(1, minute, { state });
    created.push((await pull()).created);
  }
  expect(created).toEqual([1, 0, 1, 1, 1]);
});

test("polling and webhooks record the very same events, and a redelivery adds none", async () => {
  const sent = [
    "issues",
    "issue_comment",
    "pull_request_review_comment",
    "pull_request_review",
  ].map((name) => [name, examplesOf(name)[0]]);
  const [{ issue }, { comment }, { comment: line }, { review }] = sent.map(
    ([, payload]) => payload,
  );
  const [example] = examplesOf("pull_request");
  const pull_request = { ...example.pull_request, state: "closed", merged_at: at(1) };
  const { merged_at, head: _, ...asIssue } = pull_request;
  const polled = await storeWith(
    (
      await server({
        issues: [issue, { ...asIssue, pull_request: { merged_at } }],
        "issues/comments": [comment],
        "pulls/comments": [line],
        "pulls/2/reviews": [
          { ...review, state: review.state.toUpperCase(), body: review.body ?? "" },
          { ...review, state: "PENDING", submitted_at: undefined },
        ],
      })
    ).setting,
  );
  expect((await polled.pull()).created).toBe(5);

  const hooked = await storeWith((await server()).setting);
  const deliver = await hooked.watch({ port: 0 });
  for (const delivery of [...sent, ["pull_request", { ...example, pull_request }], ...sent]) {
    expect(await deliver(...signed(...delivery))).toBe(200);
  }
  expect((await hooked.agent("status")).eventSetHash).toBe(
    (await polled.agent("status")).eventSetHash,
  );
  expect((await hooked.events()).at(-1).change.new_value.status).toBe("merged");
});

test("every example payload gives one valid event, or none if it is not of interest", async () => {
  const kinds = /^(issues|issue_comment|pull_request(_review(_comment)?)?)$/;
  let taken = 0;
  for (const { name, examples: payloads } of examples) {
    for (const payload of payloads) {
      const delivery = {
        headers: new Headers({ "x-github-event": name }),
        body: Buffer.from(JSON.stringify(payload)),
      };
      const place = payload.repository?.full_name?.toLowerCase() ?? "a/b";
      const events = (await github.webhook.eventsOf(delivery, { place, options: {} })).map(
        checkedEvent,
      );
      const expected = Number(kinds.test(name) && !payload.action.endsWith("pinned"));
      expect(events, `${name} ${payload.action}`).toHaveLength(expected);
      taken += expected;
    }
  }
  expect(taken).toBeGreaterThan(70);
});

test("a webhook counts only if it is signed and of this repository, as JSON or as a form", async () => {
  const { watch, events } = await storeWith((await server()).setting);
  const deliver = await watch({ port: 0 });
  const [payload] = examplesOf("issues");
  const [body, headers] = signed("issues", payload);
  const signing = (text) => ({ ...headers, "x-hub-signature-256": `sha256=${signature(text)}` });
  expect(await deliver(body, { "x-github-event": "issues" })).toBe(401);
  expect(await deliver("{ not JSON", headers)).toBe(401);
  expect(await deliver("{ not JSON", signing("{ not JSON"))).toBe(400);
  expect(await deliver(...signed("issues", { ...payload, repository: { full_name: "a/b" } }))).toBe(
    200,
  );
  expect(await events()).toEqual([]);

  const form = new URLSearchParams({ payload: body });
  expect(await deliver(form, signing(String(form)))).toBe(200);
  await until(async () => expect(await events()).toHaveLength(1));
});

test("it waits out a short limit or a fault, and gives up after four tries", async () => {
  const service = await server({ issues: [issueAt(1, 1)] });
  const { pull, health } = await storeWith(service.setting);
  const backoffs = skipBackoffs();
  service.faults.push({ status: 403, headers: { "retry-after": "7" } }, { status: 502 });
  expect(await pull()).toMatchObject({ status: "pulled", created: 1 });
  service.faults.push(...Array.from({ length: 5 }, () => ({ status: 503 })));
  expect((await pull()).error.code).toBe("SOURCE_UNREACHABLE");
  expect(service.faults).toHaveLength(1);
  expect(backoffs).toEqual([7000, 500, 250, 500, 1000]);
  expect(await health()).toMatchObject({ status: "failed", refreshRequired: true });
});

test.each([
  ["primary", { status: 403, headers: { "x-ratelimit-remaining": 0, "x-ratelimit-reset": 4e9 } }],
  ["secondary", { status: 403, json: { message: "You have exceeded a secondary rate limit." } }],
])("after a long %s limit, no pull contacts the server", async (_, fault) => {
  const service = await server();
  const { pull } = await storeWith(service.setting);
  service.faults.push(fault);
  expect([(await pull()).error.code, (await pull()).error.code]).toEqual([
    "RATE_LIMITED",
    "RATE_LIMITED",
  ]);
  expect(service.requests).toHaveLength(1);
});

test("an expired token shows until a pull succeeds, and no token is written down", async () => {
  const service = await server({ issues: [issueAt(1, 1)] });
  const { pull, health, workspace } = await storeWith(service.setting);
  service.faults.push({ status: 401 }, { status: 404, json: { message: `No ${TOKEN} here` } });
  await pull();
  expect((await health()).error.code).toBe("TOKEN_REFUSED");
  expect((await pull()).error.message).toContain("No [GITHUB_TOKEN] here");
  await pull();
  expect(await health()).toMatchObject({ status: "fresh", error: null });
  for (const folder of [workspace.place.store, process.env.COUNTERSIGN_HOME]) {
    for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
      if (entry.isFile())
        expect(readFileSync(join(entry.parentPath, entry.name)).includes(TOKEN)).toBe(false);
    }
  }
});

test("the token follows no link to another server, and is not taken in place of its name", async () => {
  const [service, other] = [await server(), await server()];
  const { pull, person } = await storeWith(service.setting);
  service.faults.push({ json: [], headers: { link: `<${other.origin}/more>; rel="next"` } });
  expect((await pull()).error.code).toBe("UNEXPECTED_ANSWER");
  expect(other.requests).toEqual([]);
  const options = { ...service.setting.options, "token-env": TOKEN };
  expect(await refusal(person("source.add", { ...service.setting, options }))).toBe(
    "INVALID_INPUT",
  );
});

test("requests name the program, as GitHub demands, and a deprecation is passed on", async () => {
  const service = await server();
  const { agent } = await storeWith(service.setting);
  service.faults.push({ json: [], headers: { deprecation: "@1798761600" } });
  const lines = [];
  await agent("source.preflight", {}, { report: (line) => lines.push(line) });
  expect(lines).toEqual([expect.stringMatching(/GitHub has deprecated \S+\/issues/)]);
  expect(service.requests[0].headers["user-agent"]).toBe("countersign");
});
