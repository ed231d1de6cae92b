import { expect, test } from "vitest";
import { openStateStore } from "../../../test/support/state.js";

test("a comment on a changed field's lines quotes just that field", async () => {
  const { person, agent } = await openStateStore();
  const set = { summary: "Two\nlines", goals: ["Ship", "Rest"], blockers: [] };
  const { proposalId: proposal } = await agent("state.propose", { id: "launch", set });
  const [{ changes }] = (await person("state.changes", { proposal })).edits;
  for (const { lines } of changes) {
    const { start: line, end: endLine } = lines.after;
    await person("comment", { proposal, path: "launch", line, endLine, message: "Why?" });
  }
  const { comments } = await person("proposal", { id: proposal });
  const quoted = comments.map(({ quote }) => JSON.parse(`{${quote.trim().replace(/,$/, "")}}`));
  expect(quoted).toEqual(changes.map(({ field, after }) => ({ [field]: after })));
  expect(Object.assign({}, ...quoted)).toMatchObject(set);
});

test("an erased proposal does not read as one that drops every field", async () => {
  const { person, agent } = await openStateStore();
  const { revisionId } = await agent("state.propose", { id: "launch", set: { status: "late" } });
  await person("erase", { id: revisionId });
  const { edits } = await person("state.changes", { proposal: revisionId });
  expect(edits).toMatchObject([{ id: "launch", unavailable: true, changes: [] }]);
});
