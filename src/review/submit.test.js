import { expect, test } from "vitest";
import { openReview } from "../../test/support/review.js";
import { openTestStore, refusal } from "../../test/support/store.js";

const comments = [
  { message: "Mostly fine" },
  { message: "Spell it", path: "pay.js", line: 2, suggestion: "two" },
];
const decision = { value: "needs_changes" };

test("a review is stored whole, and once however often it is sent", async () => {
  const { person, revision, read } = await openReview();
  const submit = () => person("submit", { revision, comments, decision }, { requestId: "r" });
  const submitted = await submit();
  expect(await submit()).toEqual(submitted);
  expect(await read()).toMatchObject({
    status: "needs_changes",
    comments: submitted.commentIds.map((id) => ({ id })),
    decisions: [{ id: submitted.decisionId }],
  });
  expect(submitted.commentIds).toHaveLength(2);
});

test("a review with any fault stores nothing", async () => {
  const { person, agent, revision, revise, read } = await openReview();
  const submit = (input, who = person) => refusal(who("submit", { revision, ...input }));
  expect(await submit({})).toBe("INVALID_INPUT");
  expect(await submit({ comments: [...comments, { message: "No lines", suggestion: "x" }] })).toBe(
    "INVALID_INPUT",
  );
  expect(await submit({ comments, decision }, agent)).toBe("PERSON_REQUIRED");
  await revise("other\n");
  expect(await submit({ comments, decision })).toBe("STALE_REVISION");
  expect(await read()).toMatchObject({ comments: [], decisions: [] });
});

async function openDocument(body) {
  const store = await openTestStore();
  const { documentId: document, versionId: base } = await store.person("doc.new", {
    title: "Plan",
    body,
  });
  return { ...store, propose: (input) => store.agent("doc.propose", { document, base, ...input }) };
}

test("of several decisions, one that is refused leaves the others made", async () => {
  const { person, propose } = await openDocument("a\n");
  const revisions = [
    (await propose({ body: "b\n" })).revisionId,
    (await propose({ body: "c\n" })).revisionId,
  ];
  const acceptAll = () =>
    person("decide.each", { revisions, value: "accepted" }, { requestId: "r" });
  const { results } = await acceptAll();
  expect(results).toMatchObject([
    { decided: { status: "accepted" } },
    { error: { code: "STALE_BASE" } },
  ]);
  expect(await acceptAll()).toEqual({ results });
});

test("a document has rounds too", async () => {
  const { person, propose } = await openDocument("a\nb\n");
  const { proposalId: id, revisionId: revision } = await propose({ body: "a\nB\n" });
  await person("submit", { revision, comments: [{ message: "Why?", line: 2 }], decision });
  await propose({ body: "top\na\nB\n" });
  const [{ current }] = (await person("proposal", { id })).comments;
  expect(current).toEqual({ path: null, lines: { start: 3, end: 3 } });
  expect((await person("diff", { proposal: id, sinceReview: true })).patch).toMatch(
    /@@\n\+top\n a\n B\n$/,
  );
});
