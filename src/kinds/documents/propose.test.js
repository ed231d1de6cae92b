import { expect, test, vi } from "vitest";
import { EDITED, PLAN, storeWithDocument } from "../../../test/support/documents.js";
import { refusal } from "../../../test/support/store.js";

const deciding = (person) => (revision, value, more) =>
  person("decide", { revision, value, ...more });

test("a document's proposal goes through the same inbox, comments, diff, search and wait", async () => {
  const { person, agent, propose, show } = await storeWithDocument();
  const { proposalId: proposal, revisionId } = await propose();
  expect((await person("inbox")).items).toMatchObject([
    { id: proposal, kind: "document", title: "Edit Plan", size: { additions: 2, deletions: 2 } },
  ]);
  await person("comment", { proposal, line: 3, message: "Why?" });
  await person("comment", { proposal, line: 3, side: "before", message: "Was fine" });
  expect(await refusal(person("comment", { proposal, line: 99, message: "?" }))).toBe(
    "INVALID_INPUT",
  );
  const { comments } = await person("show", { id: proposal });
  expect(comments.map(({ quote }) => quote)).toEqual(["We ship on Monday.", "We ship on Friday."]);
  expect((await person("diff", { proposal })).patch).toContain("@@ -1,7 +1,7 @@ hunks 1-2\n");
  expect((await person("search", { text: "Monday", kind: "proposal" })).results).toMatchObject([
    { id: proposal },
  ]);

  const { versionIds } = await deciding(person)(revisionId, "accepted");
  expect((await agent("wait", { proposal })).status).toBe("accepted");
  expect(await show()).toMatchObject({ body: EDITED, heads: versionIds });
});

test("rejecting keeps the reason and leaves the document alone", async () => {
  const { person, propose, show, base } = await storeWithDocument();
  const { proposalId } = await propose();
  await deciding(person)(proposalId, "rejected", { message: "Friday stands" });
  expect(await show()).toMatchObject({
    body: PLAN,
    heads: [base],
    proposals: [{ status: "rejected" }],
  });
  expect((await person("proposal", { id: proposalId })).decisions).toMatchObject([
    { body: "Friday stands" },
  ]);
});

test("a stale base fails closed, and the newer work stays", async () => {
  const { person, propose, save, show } = await storeWithDocument();
  const { revisionId: revision } = await propose();
  await save("Newer");
  await expect(deciding(person)(revision, "accepted")).rejects.toMatchObject({
    code: "STALE_BASE",
    hint: expect.stringContaining("countersign doc merge"),
  });
  expect(await refusal(person("doc.accept", { revision, hunks: [1] }))).toBe("STALE_BASE");
  expect(await refusal(propose("Another"))).toBe("STALE_BASE");
  expect(await show()).toMatchObject({
    body: "Newer",
    proposals: [{ status: "open", stale: true }],
  });
  expect((await person("proposal", { id: revision })).decisions).toEqual([]);
});

test("a proposal is refused when a save lands between its check and its commit", async () => {
  const { workspace, propose, save, show } = await storeWithDocument();
  const { log } = workspace.ledger;
  vi.spyOn(log, "append").mockImplementationOnce(async (batch) => {
    await save("Newer");
    return log.append(batch);
  });
  expect(await refusal(propose())).toBe("STALE_BASE");
  expect(await show()).toMatchObject({ body: "Newer", proposals: [] });
});

test.each([
  ["some hunks", { hunks: [2] }, PLAN.replace("small", "ready"), [2]],
  ["edits", { body: "My own words\n" }, "My own words\n", null],
])("accepting with %s records both texts, once", async (_, edits, body, hunks) => {
  const { person, propose, show } = await storeWithDocument();
  const { revisionId: revision } = await propose();
  const results = await Promise.all(
    [1, 2, 3].map(() => person("doc.accept", { revision, ...edits })),
  );
  expect(new Set(results.map(({ decisionId }) => decisionId)).size).toBe(1);
  expect(await refusal(person("doc.accept", { revision, body: "Other" }))).toBe("STALE_BASE");
  expect(await show()).toMatchObject({ body, versions: [{}, { origin: "accepted" }] });
  expect((await person("judgments.export", { bodies: true })).judgments).toMatchObject([
    {
      amended: true,
      hunks,
      bodies: { base: { body: PLAN }, proposed: { body: EDITED }, amended: { body } },
    },
  ]);
});

test("taking every hunk is a plain acceptance; none, or one that is not there, is refused", async () => {
  const { person, agent, propose } = await storeWithDocument();
  const { revisionId: revision } = await propose();
  for (const hunks of [[], [3]]) {
    expect(await refusal(person("doc.accept", { revision, hunks }))).toBe("INVALID_INPUT");
  }
  expect(await refusal(agent("doc.accept", { revision }))).toBe("PERSON_REQUIRED");
  await person("doc.accept", { revision, hunks: [2, 1] });
  expect((await person("doc.lineage", { revision })).decisions).toMatchObject([{ amended: false }]);
});

test("overturning an acceptance appends a version that reverts it", async () => {
  const { person, propose, show } = await storeWithDocument();
  const { revisionId } = await propose();
  const { decisionId } = await deciding(person)(revisionId, "accepted");
  await deciding(person)(revisionId, "rejected", { replaces: [decisionId] });
  expect(await show()).toMatchObject({ body: PLAN, versions: [{}, {}, { origin: "reverted" }] });
});

test("only a proposal that was sent back is continued by its author's next", async () => {
  const { person, propose } = await storeWithDocument();
  const first = await propose();
  expect(await propose()).toMatchObject({ proposalId: first.proposalId, unchanged: true });
  expect((await propose("An alternative")).proposalId).not.toBe(first.proposalId);
  await deciding(person)(first.revisionId, "needs_changes");
  expect(await propose("Better")).toMatchObject({
    proposalId: first.proposalId,
    revisionNumber: 2,
  });
  expect(await refusal(propose(PLAN))).toBe("NOTHING_TO_PROPOSE");
});

test("a document reads the same after a rebuild, and the store verifies", async () => {
  const { person, propose, save, show } = await storeWithDocument();
  await person("doc.accept", { revision: (await propose()).revisionId, hunks: [1] });
  await refusal(save("Late"));
  const before = await show();
  expect(await person("verify")).toMatchObject({ ok: true, problems: [] });
  await person("rebuild");
  expect(await show()).toEqual(before);
});
