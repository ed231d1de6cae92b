import fc from "fast-check";
import { expect, test } from "vitest";
import { openReview } from "../../../test/support/review.js";
import { jsonLines, sampleEvent } from "../../../test/support/source-events.js";
import { openTestStore } from "../../../test/support/store.js";
import { COMMON_WORD_EVENTS } from "./search-view.ts";

const REMARKS = [
  "rename foo-bar soon",
  "call a.b() first",
  'she said "enough" twice',
  "Die Größe im café",
  "数据库迁移在周五完成",
  "use retryPayment here",
  "prefer => to bind",
  "the retries are unbounded",
];

async function searchable() {
  const review = await openReview();
  for (const message of REMARKS)
    await review.person("comment", { proposal: review.proposal, message });
  return review;
}

test("identifiers, punctuation, accents, stems and CJK are found", async () => {
  const { person } = await searchable();
  const queries = [
    ["foo-bar", "FOO"],
    ["a.b()"],
    ['"enough"', '"enough'],
    ["größe", "cafe", "cafe\u0301"],
    ["迁移", "数据库 周五"],
    ["retryPayment", "payment"],
    ["=>"],
    ["unbound", "retry unbounded"],
  ];
  for (const [index, remark] of REMARKS.entries()) {
    for (const text of queries[index]) {
      const { results } = await person("search", { text });
      expect(
        results.map(({ excerpt }) => excerpt),
        text,
      ).toEqual([remark]);
    }
  }
  expect((await person("search", { text: "移迁" })).results).toEqual([]);
});

test("any input is taken as text", async () => {
  const { person } = await searchable();
  const syntax = fc.constantFrom(
    '"',
    "*",
    "(",
    ")",
    ":",
    "^",
    "-",
    " AND ",
    " NOT ",
    "NEAR(",
    "\0",
    "\\",
    "'",
    "\u0301",
  );
  const queries = fc.array(fc.oneof(syntax, fc.string({ unit: "binary", maxLength: 3 })));
  await fc.assert(
    fc.asyncProperty(queries, async (parts) => {
      expect((await person("search", { text: `${parts.join("")} zzzz` })).results).toEqual([]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a proposal is listed once, by its title, paths or added code, and results page by key", async () => {
  const { person, revise, proposal } = await searchable();
  await revise("const backoffCeiling = 4;\n");
  for (const text of ["count", "pay.js", "backoffCeiling"]) {
    expect((await person("search", { text, kind: "proposal" })).results, text).toMatchObject([
      { id: proposal, title: "Count on" },
    ]);
  }
  const first = await person("search", { text: "retry", limit: 1 });
  const second = await person("search", { text: "retry", limit: 1, before: first.next });
  expect([first.results[0].excerpt, second.results[0].excerpt, second.next]).toEqual([
    REMARKS[7],
    REMARKS[5],
    null,
  ]);
});

test("a word also finds those that start with it, unless it is very common and has no *", async () => {
  const { agent, person } = await openTestStore();
  const observe = (summaries, from) => {
    const events = summaries.map((summary, n) => sampleEvent(from + n, { summary }));
    return agent("ingest", {}, { body: [Buffer.from(jsonLines(events))] });
  };
  const newest = async (text) => (await person("search", { text, limit: 1 })).results[0].title;
  await observe(["auth failed", "authority moved"], 0);
  expect(await newest("auth")).toContain("authority moved");

  await observe([...Array(COMMON_WORD_EVENTS).fill("auth passed"), "authority moved back"], 2);
  expect(await newest("auth")).toContain("auth passed");
  expect(await newest("auth*")).toContain("authority moved back");
});

test("a subject whose versions all match is on one page only", async () => {
  const { person } = await openTestStore();
  const first = await person("doc.new", { title: "Rollout plan", body: "one" });
  const other = await person("doc.new", { title: "Rollout notes", body: "one" });
  await person("doc.save", { document: first.documentId, base: first.versionId, body: "two" });
  const ids = ({ results }) => results.map(({ id }) => id);
  expect(ids(await person("search", { text: "rollout" }))).toEqual([
    first.documentId,
    other.documentId,
  ]);

  const { next } = await person("search", { text: "rollout", limit: 1 });
  expect(ids(await person("search", { text: "rollout", before: next }))).toEqual([
    other.documentId,
  ]);
});

test("a question that nothing has every word of finds what has most", async () => {
  const { person } = await searchable();
  const { results, next } = await person("search", { text: "Why is a retry unbounded here now?" });
  expect(results.map(({ excerpt }) => excerpt)).toEqual(
    expect.arrayContaining([REMARKS[7], REMARKS[5]]),
  );
  expect([results.length, results[0].match, next]).toEqual([2, "some_words", null]);
  const best = await person("search", { text: "what about payment retries in Berlin?" });
  expect(best.results.map(({ excerpt }) => excerpt)).toEqual([REMARKS[5], REMARKS[7]]);
});
