import { describe, expect, test } from "vitest";
import {
  loopbackService,
  SECRET,
  signature,
  storeWith,
  testConformance,
} from "../../../test/support/sources.js";
import linear from "./module.ts";

const KEY = "lin_api_loopback";
Object.assign(process.env, { LINEAR_API_KEY: KEY, LINEAR_WEBHOOK_SECRET: SECRET });

const at = (hour) => new Date(Date.UTC(2026, 0, 1, hour)).toISOString();
const issueAt = (number, hour, state = "Todo") => ({
  id: `issue-${number}`,
  identifier: `ENG-${number}`,
  updatedAt: at(hour),
  title: `Issue ${number}`,
  priority: 2,
  state: { name: state },
});
const refusal = (extensions, headers) => ({
  status: 400,
  headers,
  json: { errors: [{ message: "Refused", extensions }] },
});

/** The GraphQL API, newest first, with two nodes on a page. */
async function server(lists = {}) {
  const service = await loopbackService(({ headers, body }) => {
    if (service.isExpired || headers.authorization !== KEY)
      return refusal({ type: "authentication error" });
    const { query, variables } = JSON.parse(body);
    const { filter, after = 0, id } = variables;
    if (id)
      return {
        json: {
          data: { issue: { identifier: id, previousIdentifiers: lists.former?.[id] ?? [] } },
        },
      };
    const name = /list: (\w+)/.exec(query)[1];
    const { key } = filter.team ?? filter.issue?.team ?? filter;
    const all = (key.eq === "ENG" ? ({ teams: [{ id: "team" }], ...lists }[name] ?? []) : [])
      .filter(({ updatedAt = "" }) => updatedAt >= (filter.updatedAt?.gte ?? ""))
      .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
    const end = Number(after) + 2;
    if (after && service.failsOnSecondPage) return refusal({ type: "internal error" });
    const pageInfo = { hasNextPage: all.length > end, endCursor: String(end) };
    return { json: { data: { list: { nodes: all.slice(after, end), pageInfo } } } };
  });
  const setting = { module: "linear", place: "eng", options: { url: `${service.origin}/graphql` } };
  return Object.assign(service, { setting });
}

function signed(type, data, more) {
  const body = JSON.stringify({
    action: "update",
    type,
    data,
    webhookTimestamp: Date.now(),
    ...more,
  });
  return [body, { "linear-signature": signature(body) }];
}

describe("conformance", () =>
  testConformance(linear, async () => {
    const issues = [1, 2, 3].map((number) => issueAt(number, number));
    const service = await server({ issues });
    const cut = () => Object.assign(service, { isExpired: true });
    return { ...service.setting, change: () => issues.push(issueAt(4, 4)), cut };
  }));

test("a pull that fails on a later, older page leaves the cursor before it", async () => {
  const service = await server({
    issues: [1, 2, 3, 4, 5].map((number) => issueAt(number, number)),
  });
  const { pull } = await storeWith(service.setting);
  service.failsOnSecondPage = true;
  expect(await pull()).toMatchObject({ status: "failed", created: 2 });
  service.failsOnSecondPage = false;
  expect(await pull()).toMatchObject({ status: "pulled", created: 3 });
});

test("changes of state and comments are the same events by webhook and by polling", async () => {
  const comment = { id: "c", updatedAt: at(2), body: "Done?", issue: { identifier: "ENG-1" } };
  const hooked = await storeWith((await server()).setting);
  const deliver = await hooked.watch({ port: 0 });
  const lists = {
    comments: [
      { ...comment, user: null },
      { ...comment, id: "d", issue: null },
    ],
  };
  const polled = await storeWith((await server(lists)).setting);

  expect(await deliver(...signed("Comment", comment))).toBe(200);
  for (const [hour, state] of ["Todo", "Done", "Todo"].entries()) {
    const issue = issueAt(1, hour, state);
    expect(await deliver(...signed("Issue", { ...issue, teamId: "team" }))).toBe(200);
    lists.issues = [{ ...issue, description: null, assignee: null, trashed: null }];
    await polled.pull();
  }
  expect((await hooked.agent("status")).eventSetHash).toBe(
    (await polled.agent("status")).eventSetHash,
  );
  expect((await hooked.events()).map(({ summary }) => summary)).toEqual([
    "A comment on ENG-1: Done?",
    "ENG-1 is Todo: Issue 1",
    "ENG-1 is Done: Issue 1",
    "ENG-1 is Todo: Issue 1",
  ]);
});

test("an issue that moves between teams keeps its record and its webhooks", async () => {
  const moved = { ...issueAt(1, 2), identifier: "OPS-7", previousIdentifiers: ["ENG-1"] };
  const back = {
    ...issueAt(1, 5, "Done"),
    identifier: "ENG-9",
    previousIdentifiers: ["ENG-1", "OPS-7"],
  };
  const lists = { former: { "OPS-7": ["ENG-1"] } };
  const { watch, events, pull } = await storeWith((await server(lists)).setting);
  const commentOn = (identifier) => ({
    id: identifier,
    updatedAt: at(3),
    body: "Ours",
    issue: { identifier },
  });
  lists.issues = [issueAt(1, 1), back];
  await pull();
  const deliver = await watch({ port: 0 });
  expect(await deliver(...signed("Issue", { ...moved, state: { name: "Started" } }))).toBe(200);
  for (const identifier of ["OPS-7", "OPS-8"]) {
    expect(await deliver(...signed("Comment", commentOn(identifier)))).toBe(200);
  }
  expect((await events()).map((event) => event.candidate_state_refs)).toEqual(
    Array(4).fill(["linear.eng-1"]),
  );
});

test("a forged, replayed or other team's webhook stores nothing, and a removal does", async () => {
  const { watch, events } = await storeWith((await server()).setting);
  const deliver = await watch({ port: 0 });
  const issue = issueAt(1, 1);
  const [body] = signed("Issue", issue);
  expect(await deliver(body, { "linear-signature": signature(body, "another") })).toBe(401);
  expect(await deliver(...signed("Issue", issue, { webhookTimestamp: Date.now() - 61_000 }))).toBe(
    400,
  );
  expect(await deliver(...signed("Issue", { ...issue, identifier: "ENGX-1" }))).toBe(200);
  expect(await deliver(...signed("Issue", issue, { action: "remove" }))).toBe(200);
  expect((await events()).map(({ summary }) => summary)).toEqual(["ENG-1 is deleted: Issue 1"]);
});

test("rate limits, an expired key and an unknown team each get their own outcome", async () => {
  const service = await server({ issues: [issueAt(1, 1)] });
  const { pull } = await storeWith(service.setting);
  const limit = (ms) =>
    refusal(
      { code: "RATELIMITED" },
      { "x-ratelimit-requests-remaining": 0, "x-ratelimit-requests-reset": Date.now() + ms },
    );
  service.faults.push(limit(0));
  expect(await pull()).toMatchObject({ status: "pulled", created: 1 });
  service.faults.push(refusal({ code: "AUTHENTICATION_ERROR" }), limit(3_600_000));
  expect([(await pull()).error.code, (await pull()).error.code]).toEqual([
    "TOKEN_REFUSED",
    "RATE_LIMITED",
  ]);
  const unknown = await storeWith({ ...service.setting, place: "OPS" });
  expect((await unknown.pull()).error.message).toContain("no team OPS");
});
