import { applyPatch } from "diff";
import { expect, test } from "vitest";
import { observation, openStateStore, record } from "../../../test/support/state.js";
import { openTestStore, refusal } from "../../../test/support/store.js";

async function openRecords() {
  const store = await openStateStore();
  return { ...store, propose: (input) => store.agent("state.propose", { id: "launch", ...input }) };
}

test("a new record gets defaults, and exists only once it is accepted", async () => {
  const { propose, decide, read } = await openRecords();
  const proposal = await propose({
    id: "acme",
    set: { type: "client", summary: "Acme pays late" },
  });
  expect(await refusal(read("acme"))).toBe("NOT_FOUND");
  await decide(proposal);
  expect(await read("acme")).toMatchObject({
    type: "client",
    primary_family: "relationship",
    summary: "Acme pays late",
    goals: [],
  });
});

test("a change that is empty, protected, invalid or unfounded is refused", async () => {
  const { propose } = await openRecords();
  for (const [input, code] of [
    [{ set: { status: "active" } }, "NOTHING_TO_PROPOSE"],
    [{ set: { scope: "other" } }, "INVALID_INPUT"],
    [{ set: { goals: "one" } }, "INVALID_INPUT"],
    [{ add: { summary: ["more"] } }, "INVALID_INPUT"],
    [{ id: "fresh", set: { type: "planet" } }, "INVALID_INPUT"],
    [{ set: { status: "late" }, evidence: ["ref:nowhere"] }, "NOT_FOUND"],
  ])
    expect(await refusal(propose(input)), JSON.stringify(input)).toBe(code);
});

test("the loop's own commands work on a state proposal", async () => {
  const { propose, person, agent, decide, observe } = await openRecords();
  await observe(observation("late"));
  const input = { set: { status: "postponed" }, evidence: ["ref:late"] };
  const proposal = await propose(input);
  const { proposalId } = proposal;
  expect(await propose(input)).toMatchObject({ proposalId, unchanged: true });
  expect((await person("inbox")).items).toMatchObject([{ id: proposalId, kind: "state" }]);
  expect((await person("diff", { proposal: proposalId })).patch).toContain(
    '-  "status": "active",\n+  "status": "postponed",',
  );

  const { edits, evidence } = await person("state.changes", { proposal: proposalId });
  expect(edits[0].changes.filter(({ bookkeeping }) => !bookkeeping)).toMatchObject([
    { field: "status", before: "active", after: "postponed" },
  ]);
  expect(evidence).toMatchObject([{ headline: "Now late" }]);

  await person("comment", { proposal: proposalId, message: "Which?", path: "launch", line: 2 });
  expect((await person("show", { id: proposalId })).comments[0].quote).toBe('  "id": "launch",');
  const waiting = async () => (await person("state.show", { id: "laun" })).proposals;
  expect(await waiting()).toEqual([{ id: proposalId, title: proposal.title }]);
  await decide(proposal);
  expect(await waiting()).toEqual([]);
  expect((await agent("wait", { proposal: proposalId })).status).toBe("accepted");
  const { results } = await person("search", { text: "postponing" });
  expect(results.map(({ id }) => id)).toEqual(["record:launch", proposalId]);
  expect(results.map(({ excerpt }) => excerpt).join()).not.toMatch(/journal\.|\d{4}-|dynamic|ref:/);
});

test("a change too wide for a least edit is still a true patch", async () => {
  const { propose, person, decide, read } = await openRecords();
  const text = async () => `${JSON.stringify(await read("launch"), null, 2)}\n`;
  const before = await text();
  const proposal = await propose({
    set: { goals: Array.from({ length: 2500 }, (_, n) => `Goal ${n}`) },
  });
  const { patch } = await person("diff", { proposal: proposal.proposalId });
  await decide(proposal);
  expect(applyPatch(before, patch)).toBe(await text());
});

test("an overtaken proposal is refused, and refreshing it keeps what came between", async () => {
  const { propose, decide, read, person } = await openRecords();
  const first = await propose({ add: { goals: ["Ship"] } });
  const second = await propose({ add: { goals: ["Test"] }, set: { status: "late" } });
  await decide(first);
  expect(await refusal(decide(second))).toBe("STALE_BASE");
  expect((await person("state.changes", { proposal: second.proposalId })).edits[0].stale).toBe(
    true,
  );

  const refreshed = await person("state.refresh", { proposal: second.proposalId });
  expect(refreshed).toMatchObject({
    proposalId: second.proposalId,
    revisionNumber: 2,
    status: "open",
  });
  await decide(refreshed);
  expect(await read("launch")).toMatchObject({ goals: ["Test", "Ship"], status: "late" });
});

test("a record reads as it stood at a version, an event or a time", async () => {
  const { propose, decide, read, person } = await openRecords();
  const late = await propose({ set: { status: "late" } });
  const { decisionId, versionIds } = await decide(late);
  await decide(await propose({ set: { status: "done" } }));
  const statusAt = async (at) => (await read("launch", at)).status;

  expect(await statusAt(late.revisionId)).toBe("active");
  expect(await statusAt(decisionId)).toBe("late");
  expect(await statusAt(late.proposalId)).toBe("late");
  expect(await statusAt(versionIds[0].slice(0, 12))).toBe("late");
  const [latest] = (await person("state.history", { id: "launch" })).versions;
  expect(await statusAt(latest.occurredAt)).toBe("done");
  expect(await statusAt(latest.occurredAt.slice(0, 10))).toBe("done");
  expect(await refusal(statusAt("2001-01-01"))).toBe("NOT_FOUND");
  expect(await refusal(statusAt("2026-03-02 09:00"))).toBe("INVALID_INPUT");
});

test("undoing an acceptance restores the record, and takes its entry out of later packets", async () => {
  const { propose, decide, read, person, packetFor } = await openRecords();
  const late = await propose({ set: { status: "late" } });
  await decide(late, "rejected", { replaces: [(await decide(late)).decisionId] });
  expect(await read("launch")).toEqual(record("launch"));
  expect((await person("state.history", { id: "launch" })).versions.map(({ how }) => how)).toEqual([
    "reverted",
    "accepted",
    "imported",
  ]);
  expect((await packetFor("next")).journal_context.recent_entries).toEqual([]);
});

test("lists page by id within a family and status, and follow the heads", async () => {
  const { load, person, propose, decide } = await openRecords();
  await load("record", record("a"), record("b"), record("c"), record("d"));
  await decide(await propose({ id: "b", set: { status: "done" } }));
  await person("state.remove", { collection: "record", id: "d" });
  const page = (after) =>
    person("state.list", { family: "Work", status: "ACTIVE", limit: 2, after });
  expect(await page()).toMatchObject({ items: [{ id: "a" }, { id: "c" }], next: "c" });
  expect(await page("c")).toMatchObject({ items: [{ id: "launch" }], next: null });
  expect((await person("state.counts")).counts[0]).toEqual({
    family: "work",
    status: "active",
    count: 3,
  });
});

test("a list survives a record whose content is gone", async () => {
  const { workspace, cwd, person } = await openRecords();
  const { versionId } = await person("state.show", { id: "launch" });
  const { payload } = await workspace.ledger.findById(versionId);
  await workspace.ledger.log.dropContent([payload.content.body.slice("text:".length)]);
  const reopened = await openTestStore(cwd);
  expect((await reopened.person("state.list")).items.map(({ summary }) => summary)).toEqual([
    "[content unavailable]",
    "About picture",
  ]);
});

test("an import repeats safely, and stores nothing if it would overwrite", async () => {
  const { person, read } = await openRecords();
  const load = (...values) =>
    person("state.import", { items: values.map((value) => ({ collection: "record", value })) });
  expect((await load(record("launch"), record("a"))).items.map(({ created }) => created)).toEqual([
    false,
    true,
  ]);
  expect(await refusal(load(record("b"), record("launch", { status: "old" })))).toBe(
    "KEY_CONFLICT",
  );
  expect(await refusal(read("b"))).toBe("NOT_FOUND");
});
