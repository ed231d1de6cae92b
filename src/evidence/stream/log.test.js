import { expect, test } from "vitest";
import { openReview } from "../../../test/support/review.js";
import { jsonLines, sampleEvent } from "../../../test/support/source-events.js";
import { openTestStore, refusal } from "../../../test/support/store.js";

async function threeEvents() {
  const review = await openReview();
  const { commentId } = await review.person("comment", {
    proposal: review.proposal,
    message: "Hm",
  });
  await review.person("decide", {
    revision: review.revision,
    value: "needs_changes",
    message: "No",
  });
  const headlines = async (input) =>
    (await review.person("log", input)).events.map(({ headline }) => headline);
  return { ...review, commentId, headlines };
}

test("the log is newest first, with filters and pages", async () => {
  const { person, proposal, headlines } = await threeEvents();
  expect(await headlines({ subject: proposal.slice(0, 9) })).toEqual([
    "needs changes “Count on”: No",
    "Hm",
    "Count on",
  ]);
  expect(await headlines({ type: "comment" })).toEqual(["Hm"]);
  expect(await headlines({ except: "comment" })).toEqual([
    "needs changes “Count on”: No",
    "Count on",
  ]);
  expect(await headlines({ actor: "agent" })).toEqual(["Count on"]);
  expect(
    await headlines({ actor: "person:reviewer@example.com", type: "decision.made" }),
  ).toHaveLength(1);
  expect(await headlines({ until: "2020-01-01" })).toEqual([]);
  expect(await headlines({ since: "2020-01-01T00:00+02:00" })).toHaveLength(3);
  expect(await refusal(headlines({ since: "01/02/2024" }))).toBe("INVALID_INPUT");

  const { next } = await person("log", { limit: 2 });
  expect(await headlines({ before: next })).toEqual(["Count on"]);
});

test("show takes a proposal, a revision or any event, by a unique prefix in either case", async () => {
  const { person, proposal, revision, commentId } = await threeEvents();
  for (const id of [proposal, revision.slice(0, 8).toUpperCase()]) {
    expect(await person("show", { id })).toMatchObject({ object: "proposal", id: proposal });
  }
  expect(await person("show", { id: commentId })).toMatchObject({
    object: "event",
    subjectKind: "proposal",
    content: [{ field: "body", state: "present", text: "Hm" }],
    links: [{ field: "revision", id: revision }],
  });
  for (const id of ["0".repeat(20), "%", "no such"])
    expect(await refusal(person("show", { id }))).toBe("NOT_FOUND");
});

test("a prefix that starts two ids is refused", async () => {
  const { person, proposal } = await openReview();
  const initials = [];
  while (new Set(initials).size === initials.length) {
    initials.push((await person("comment", { proposal, message: "Hm" })).commentId[0]);
  }
  expect(await refusal(person("show", { id: initials.at(-1) }))).toBe("INVALID_INPUT");
});

test("a range of time finds events that arrived out of order, and a group finds all its names", async () => {
  const { agent, person } = await openTestStore();
  const times = ["03-02T23:59", "03-01T00:00", "03-03T00:00", "03-02T00:00", "03-01T12:00"];
  const events = times.map((time, n) =>
    sampleEvent(n, { occurred_at: `2026-${time}:00Z`, source_system: `system${n % 2}` }),
  );
  await agent("ingest", {}, { body: [Buffer.from(jsonLines(events))] });
  const positions = async (input) =>
    (await person("log", input)).events.map(({ position }) => position);
  expect(await positions({ since: "2026-03-02", until: "2026-03-03" })).toEqual([4, 1]);
  expect(await positions({ since: "2026-03-01T06:00Z", before: 5 })).toEqual([4, 3, 1]);
  expect(await positions({ until: "2026-03-01T12:00Z" })).toEqual([2]);
  expect(await positions({ actor: "source", limit: 3 })).toEqual([5, 4, 3]);
  expect(await positions({ actor: "sour" })).toEqual([]);
});
