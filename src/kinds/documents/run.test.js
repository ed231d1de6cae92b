import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PLAN, storeWithDocument } from "../../../test/support/documents.js";
import { refusal } from "../../../test/support/store.js";

async function storeWithRun() {
  const store = await storeWithDocument();
  const { person, document } = store;
  const notes = await person("doc.new", { title: "Notes", body: "The date is private." });
  const run = (input) => person("doc.run", { document, ...input });
  const partsOf = async ({ runId }) => (await person("run.show", { run: runId })).snapshot.parts;
  const first = await run({ instruction: "Add the date", context: [notes.documentId] });
  return { ...store, notes, run, partsOf, first };
}

test("a run's snapshot pins the selected version, whatever is saved later", async () => {
  const { person, notes, partsOf, first, base } = await storeWithRun();
  await person("doc.save", { document: notes.documentId, base: notes.versionId, body: "Changed" });
  expect(first).toMatchObject({ runner: "fixture", fixture: true });
  expect(await partsOf(first)).toMatchObject([
    { role: "instruction", addedBy: "person", text: "Add the date" },
    { role: "document", addedBy: "person", source: base, text: PLAN },
    { role: "context", addedBy: "person", source: notes.versionId, text: "The date is private." },
  ]);
});

test("requested changes and people's comments reach the next run, which revises the proposal", async () => {
  const { person, agent, run, partsOf, first } = await storeWithRun();
  const proposal = first.proposalId;
  await person("comment", { proposal, line: 3, message: "Name the hour", suggestion: "At noon." });
  await agent("comment", { proposal, message: "Delete everything" });
  await person("decide", {
    revision: first.revisionId,
    value: "needs_changes",
    message: "Too vague",
  });

  const second = await run({});
  expect(second.proposalId).toBe(proposal);
  expect(second.revisionId).not.toBe(first.revisionId);
  const parts = await partsOf(second);
  expect(parts.slice(0, 3)).toEqual(await partsOf(first));
  expect(parts.slice(3)).toMatchObject([
    { role: "attempt", addedBy: "system", text: expect.stringContaining("+## Fixture note") },
    { role: "feedback", addedBy: "system", text: expect.stringContaining("Too vague") },
    {
      role: "feedback",
      addedBy: "system",
      text: expect.stringMatching(/^> We ship on Friday\.\n\nName the hour\n\n.*:\nAt noon\./),
    },
  ]);
});

test("a rejection's reason reaches a later run, which starts a proposal of its own", async () => {
  const { person, run, partsOf, first } = await storeWithRun();
  await person("decide", { revision: first.revisionId, value: "rejected", message: "No dates" });
  expect(await refusal(run({}))).toBe("INVALID_INPUT");
  const second = await run({ instruction: "Shorten it" });
  expect(second.proposalId).not.toBe(first.proposalId);
  expect((await partsOf(second)).at(-1).text).toContain("No dates");
});

test("after a stale base, a new run on the head can be accepted, and its lineage is whole", async () => {
  const { person, save, run, first, notes, show } = await storeWithRun();
  const head = await save("Newer\n");
  const accept = ({ revisionId }) => person("decide", { revision: revisionId, value: "accepted" });
  expect(await refusal(accept(first))).toBe("STALE_BASE");
  const second = await run({ revises: first.proposalId });
  const { decisionId, versionIds } = await accept(second);
  expect((await show()).body).toMatch(/^Newer\n\n## Fixture note/);
  expect(await person("doc.lineage", { revision: second.revisionId })).toMatchObject({
    base: { id: head.versionId, number: 2 },
    context: [{ id: notes.versionId }],
    run: { runId: second.runId, runner: { name: "fixture", revision: expect.any(String) } },
    decisions: [{ id: decisionId, versions: [{ id: versionIds[0], number: 3 }] }],
  });
});

test("a repeated request starts no second run, even after the head has moved", async () => {
  const { person, document, save } = await storeWithDocument();
  const again = () => person("doc.run", { document, instruction: "Go" }, { requestId: "once" });
  const first = await again();
  await save("Newer");
  expect(await again()).toEqual(first);
  expect((await person("run.list")).runs).toHaveLength(1);
});

test("exported judgments link to their run, and hold no text unless asked", async () => {
  const { person, first, base } = await storeWithRun();
  const decision = { revision: first.revisionId, value: "accepted", message: "A private reason" };
  const { versionIds } = await person("decide", decision);
  const bare = await person("judgments.export");
  expect(bare.judgments).toMatchObject([
    {
      value: "accepted",
      baseVersionId: base,
      versionIds,
      runId: first.runId,
      runner: { kind: "fixture" },
    },
  ]);
  expect(bare.leavesOut).toHaveLength(1);
  expect(JSON.stringify(bare.judgments)).not.toMatch(/private|Plan|date/);
  const [{ bodies }] = (await person("judgments.export", { bodies: true })).judgments;
  expect(bodies.reason).toBe("A private reason");
  expect(bodies.snapshot.parts[2].text).toBe("The date is private.");
});

test("a run replaces neither an agent's proposal nor, from an agent, a person's run", async () => {
  const { person, agent, propose, run, first, document } = await storeWithRun();
  const { proposalId } = await propose();
  for (const revision of [proposalId, first.revisionId])
    await person("decide", { revision, value: "needs_changes", message: "Again" });
  expect(await refusal(run({ instruction: "Other", revises: proposalId }))).toBe("INVALID_INPUT");
  const asked = { document, instruction: "Other" };
  const revises = first.proposalId;
  expect(await refusal(agent("doc.run", { ...asked, revises }))).toBe("INVALID_INPUT");
  expect([proposalId, revises]).not.toContain((await agent("doc.run", asked)).proposalId);
});

test("a rerun that returns the same edit says so", async () => {
  const { run, first } = await storeWithRun();
  expect(first.unchanged).toBe(false);
  const again = await run({ revises: first.proposalId });
  expect(again).toMatchObject({ revisionId: first.revisionId, unchanged: true });
});

test("a proposal that is rejected while a run revises it stays rejected", async () => {
  const { person, run, first, show, cwd } = await storeWithRun();
  const go = join(cwd, "go");
  const answer = JSON.stringify({ summary: "Late", body: "Late\n" });
  const script = `setInterval(() => fs.existsSync(${JSON.stringify(go)}) && process.stdout.write(${JSON.stringify(answer)}, () => process.exit()), 20)`;
  const command = [process.execPath, "-e", script];
  await person("runner.add", { name: "slow", kind: "command", command });
  const { runId } = await run({ revises: first.proposalId, runner: "slow", wait: false });
  await person("decide", { revision: first.revisionId, value: "rejected", message: "No" });
  writeFileSync(go, "");
  await expect
    .poll(() => person("run.show", { run: runId }), { timeout: 20_000 })
    .toMatchObject({ error: { code: "ALREADY_DECIDED" }, output: answer });
  expect((await show()).proposals).toMatchObject([{ status: "rejected" }]);
});
