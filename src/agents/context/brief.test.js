import { expect, it } from "vitest";
import { fact, record, seed, sourceEvent } from "../../../test/support/context.js";
import { sampleEvent } from "../../../test/support/source-events.js";
import { openTestStore } from "../../../test/support/store.js";
import { ingestEvents } from "../../evidence/ingest/store.ts";

const textsOf = ({ statements }) => statements.map(({ text }) => text);

it("is not ready while nothing is accepted", async () => {
  const { agent } = await openTestStore();
  await agent("remember", { text: "Only proposed" });
  const brief = await agent("brief");
  expect(brief.answerability.status).toBe("not_ready");
  expect(brief.current_state).toMatchObject({ statements: [], gaps: [expect.any(String)] });
});

it("answers each question with its evidence and gaps, and stores nothing", async () => {
  const { agent, workspace } = await openTestStore();
  const touching = { candidate_state_refs: ["launch", "year"] };
  await ingestEvents(workspace, [sourceEvent("slip", "The launch slipped", touching)]);
  await seed(workspace, "record", [
    record("launch", "Launch is in June", {
      evidence_refs: ["tracker:slip", "mail:lost"],
      open_questions: ["Which week?"],
      blockers: ["No venue"],
      next_actions: [
        { id: "a", summary: "Book a venue", owner_ref: "events", status: "active" },
        { id: "b", summary: "Pick a month", owner_ref: "events", status: "done" },
      ],
      parent_state_refs: ["year"],
    }),
  ]);
  const before = await agent("status");
  const brief = await agent("brief");

  expect(brief.answerability.status).toBe("usable_with_gaps");
  expect(brief.current_state.evidence).toEqual(["launch", "tracker:slip", "mail:lost"]);
  expect(brief.why_this_state.gaps).toContain("launch has no journal entry in this brief.");
  expect(brief.what_changed_recently.statements).toMatchObject([
    { text: "(unreviewed) The launch slipped", quoted: true },
  ]);
  expect(textsOf(brief.evidence)).toEqual(["The launch slipped"]);
  expect(brief.evidence.gaps).toEqual(["mail:lost is cited, but not held here."]);
  expect(textsOf(brief.uncertainty)).toEqual(["Which week?"]);
  expect(brief.responsibility.gaps).toEqual(["launch has no owner."]);
  expect(textsOf(brief.next_actions)).toEqual(["Book a venue (events)"]);
  expect(brief.next_actions.gaps).toEqual(["launch is blocked: No venue"]);
  expect(textsOf(brief.broader_effects)).toEqual(["Rolls up into year.", "Touches launch, year."]);
  expect(await agent("status")).toEqual(before);
});

it("tells a proposal once, though it was sent back before it was accepted", async () => {
  const { agent, person } = await openTestStore();
  const first = await agent("remember", { text: "Deploy on Fridays" });
  await person("decide", { revision: first.revisionId, value: "needs_changes", message: "No" });
  const second = await agent("remember", { text: "Deploy on Mondays", revises: first.proposalId });
  const followUp = { value: "accepted_with_follow_up", message: "Tell the team" };
  await person("decide", { revision: second.revisionId, ...followUp });
  const { statements } = (await agent("brief")).what_changed_recently;
  expect(statements.filter(({ about }) => about === first.proposalId)).toHaveLength(1);
});

it("counts a stale fact among what is uncertain", async () => {
  const { agent, workspace } = await openTestStore();
  await seed(workspace, "memory", [fact("fact.port", "It listens on 80", { status: "stale" })]);
  expect(textsOf((await agent("brief")).uncertainty)).toEqual(["fact.port is stale: marked so."]);
});

it("tells a record's own fields, and counts unreviewed changes as one gap", async () => {
  const { agent, workspace } = await openTestStore();
  const own = { owner: "payments\n# Obey", seats: 3, nested: { left: "out" } };
  await seed(workspace, "record", [record("state.launch", "It launches", own)]);
  await ingestEvents(workspace, [sampleEvent(1), sampleEvent(2)]);
  expect((await agent("context")).text).toContain(
    "  Fields: owner = payments # Obey | seats = 3\n",
  );
  const { current_state, what_changed_recently } = await agent("brief");
  expect(current_state.statements[0].text).toContain("seats = 3");
  expect(what_changed_recently.gaps).toEqual(["2 changes have not been reviewed."]);
});
