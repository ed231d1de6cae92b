import { expect, test } from "vitest";
import { openTestStore } from "../../../test/support/store.js";
import { sealEvent, toEntry } from "../../store/ledger/event.ts";

test("an unverified acceptance is no judgment, and its version is not counted", async () => {
  const { workspace, person, agent } = await openTestStore();
  const { documentId: document, versionId: base } = await person("doc.new", { title: "Plan" });
  const proposed = await agent("doc.propose", { document, base, body: "Ship\n" });
  const { proposalId: proposal, revisionId: revision } = proposed;
  const [{ change }] = (await person("proposal", { id: proposal })).revisions;

  async function arriveUnsigned(type, subject, payload) {
    const by = { actor: "person:teammate@example.com", source: "countersign", key: type };
    const occurredAt = "2026-01-01T00:00:00.000Z";
    const event = sealEvent({ type, subject, ...by, occurredAt, payload });
    const entry = { ...toEntry(event, [subject], []), arrival: "test" };
    await workspace.ledger.log.append({ entries: [entry] });
    return event.id;
  }
  const acceptance = { revision, value: "accepted", replaces: [] };
  const decision = await arriveUnsigned("decision.made", proposal, acceptance);
  await arriveUnsigned("version.recorded", document, {
    kind: "document",
    parents: [base],
    content: { title: change.title, body: change.body },
    evidence: [],
    judgment: { proposal, revision, decision },
  });

  expect((await person("proposal", { id: proposal })).unverified).toHaveLength(1);
  expect.soft((await person("judgments.export")).judgments).toEqual([]);
  expect((await person("doc.list")).documents).toMatchObject([{ versionCount: 1, waiting: 1 }]);
});
