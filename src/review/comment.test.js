import { expect, test } from "vitest";
import { arriveLike, openReview } from "../../test/support/review.js";
import { refusal } from "../../test/support/store.js";
import { limits } from "../base/limits.ts";

test("a comment keeps its place, the lines that it is about, and its track", async () => {
  const { person, read, proposal } = await openReview();
  await person("comment", { proposal, message: "All of it" });
  await person("comment", { proposal, message: "The file", path: "pay.js", track: "Security" });
  await person("comment", { proposal, message: "These", path: "pay.js", line: 2, endLine: 3 });
  await person("comment", {
    proposal,
    message: "That was",
    path: "pay.js",
    line: 2,
    side: "before",
  });
  expect((await read()).comments).toMatchObject([
    { body: "All of it", path: null, lines: null, track: "person:reviewer@example.com" },
    { body: "The file", path: "pay.js", lines: null, track: "security" },
    { lines: { start: 2, end: 3 }, side: "after", quote: "2\nthree" },
    { lines: { start: 2, end: 2 }, side: "before", quote: "two" },
  ]);
});

test("show gives the last comments with the starts of their threads, and pages back", async () => {
  const { person, proposal } = await openReview();
  const { commentId: replyTo } = await person("comment", { proposal, message: "Start" });
  for (const message of ["Second", "Third"]) await person("comment", { proposal, message });
  await person("comment", { proposal, message: "Reply", replyTo });
  await person("comment.resolve", { comment: replyTo });
  const page = async (input) => {
    const { comments, next } = await person("show", { id: proposal, ...input });
    return [comments.map(({ body, resolved }) => (resolved ? `${body}, resolved` : body)), next];
  };
  const [last, before] = await page({ limit: 2 });
  expect(last).toEqual(["Start, resolved", "Third", "Reply, resolved"]);
  expect(await page({ limit: 2, before })).toEqual([["Start, resolved", "Second"], undefined]);
  expect((await page())[0]).toHaveLength(4);
});

test.each([
  ["a file outside the change", { path: "other.js" }, "NOT_FOUND"],
  ["a line past the end", { path: "pay.js", line: 5 }, "INVALID_INPUT"],
  ["a backwards range", { path: "pay.js", line: 3, endLine: 2 }, "INVALID_INPUT"],
  ["a line with no file", { line: 1 }, "INVALID_INPUT"],
  ["no words", { message: " \n" }, "INVALID_INPUT"],
  ["too many", { message: "x".repeat(limits.commentBytes + 1) }, "LIMIT_EXCEEDED"],
])("%s is refused, and nothing is stored", async (_, input, code) => {
  const { person, proposal } = await openReview();
  expect(await refusal(person("comment", { proposal, message: "Hm", ...input }))).toBe(code);
  expect((await person("status")).eventCount).toBe(1);
});

test("replies join the thread, which resolves and reopens as one", async () => {
  const { agent, person, read, proposal } = await openReview();
  const { commentId } = await person("comment", { proposal, message: "Why?" });
  const reply = await agent("comment", { proposal, message: "Because", replyTo: commentId });
  await person("comment", { proposal, message: "I see", replyTo: reply.commentId });
  expect((await read()).comments.map(({ replyTo }) => replyTo)).toEqual([
    null,
    commentId,
    commentId,
  ]);

  for (const resolved of [true, false, true]) {
    await person("comment.resolve", { comment: reply.commentId, resolved });
    expect((await read()).comments.map((each) => each.resolved)).toEqual([
      resolved,
      resolved,
      resolved,
    ]);
  }
  expect((await person("log", { type: "comment.resolved" })).events).toHaveLength(3);
});

test("a thread stays open where a resolve and a reopen crossed", async () => {
  const { workspace, person, read, proposal } = await openReview();
  const { commentId } = await person("comment", { proposal, message: "Why?" });
  await person("comment.resolve", { comment: commentId, resolved: false });
  const [reopening] = (await person("log")).events;
  await arriveLike(workspace, reopening.id, { resolved: true });
  expect((await read()).comments[0].resolved).toBe(false);
});

test("only its author corrects a comment, and every wording is kept", async () => {
  const { agent, person, read, proposal } = await openReview();
  const { commentId: comment } = await person("comment", { proposal, message: "Fvie" });
  expect(await refusal(agent("comment.correct", { comment, message: "Fine" }))).toBe("NOT_AUTHOR");
  for (const message of ["Fiev", "Five"]) await person("comment.correct", { comment, message });
  const wordings = ["Fvie", "Fiev", "Five"].map((body) => ({ body, current: body === "Five" }));
  expect((await read()).comments).toMatchObject([{ id: comment, body: "Five", wordings }]);
});

test("equal remarks are separate events with separate content, unless they share a key", async () => {
  const { person, read, proposal } = await openReview();
  const say = (requestId) => person("comment", { proposal, message: "ok" }, { requestId });
  const said = await Promise.all([say(), say(), say("k"), say("k")]);
  const bodies = await Promise.all(
    said.map(async ({ commentId }) => (await person("event", { id: commentId })).payload.body),
  );
  expect(new Set(bodies).size).toBe(3);
  expect((await read()).comments).toHaveLength(3);
});

test("text comes back exactly", async () => {
  const { person, read, proposal } = await openReview();
  const message = "\ufeff  a\0b\r\n🙂 é e\u0301 \n";
  await person("comment", { proposal, message });
  expect((await read()).comments[0].body).toBe(message);
});

test("a reported check is labelled so, and decides nothing", async () => {
  const { agent, person, read, proposal } = await openReview();
  for (const exitCode of [1, 0])
    await agent("check.report", { proposal, name: "ci", exitCode, output: "\x1b[32mok" });
  const { status, checks } = await read();
  expect([status, checks[1]]).toMatchObject([
    "open",
    { observed: false, exitCode: 0, output: "ok" },
  ]);
  expect((await person("inbox")).items[0].checks).toEqual({ passed: 1, failed: 0 });
});
