import { expect, it } from "vitest";
import { PERSON } from "../../../test/support/cli.js";
import { fact, record, seed, sourceEvent } from "../../../test/support/context.js";
import { repository } from "../../../test/support/folders.js";
import { sampleEvent } from "../../../test/support/source-events.js";
import { openTestStore } from "../../../test/support/store.js";
import { ingestEvents } from "../../evidence/ingest/store.ts";
import { renderBrief } from "./print.ts";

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
  expect(textsOf(brief.broader_effects)).toEqual([
    "launch rolls up into year.",
    "This change touches launch and year.",
  ]);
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

it("gives the reason for an outcome once, and names a cited file once", async () => {
  const repo = repository({ "pay.js": "const tries = 3;\nconst cents = true;\n" });
  const { agent, person } = await openTestStore(repo.root);
  const decide = ({ revisionId: revision }, value, message) =>
    person("decide", { revision, value, message });
  await decide(await agent("remember", { text: "Three tries", cite: ["pay.js:1"] }), "accepted");
  await decide(await agent("remember", { text: "In cents", cite: ["pay.js:2"] }), "accepted");
  repo.write({ "a.js": "one\n" });
  await decide(await agent("propose"), "needs_changes", "Nearly");
  repo.write({ "a.js": "two\n" });
  await decide(await agent("propose"), "rejected", "Not needed");
  expect(textsOf((await agent("brief")).why_this_state)).toEqual([
    "2 facts rest on pay.js.",
    `${PERSON.replace("person:", "")} rejected this, saying: Not needed`,
  ]);
  expect((await agent("context")).text).toContain("  > Add a.js\n  Reason: Nearly");
});

it("counts a stale fact among what is uncertain", async () => {
  const { agent, workspace } = await openTestStore();
  await seed(workspace, "memory", [fact("fact.port", "It listens on 80", { status: "stale" })]);
  expect(textsOf((await agent("brief")).uncertainty)).toEqual([
    "“It listens on 80” is stale: marked so.",
  ]);
});

it("tells a record's own fields, and counts unreviewed changes as one gap", async () => {
  const { agent, workspace } = await openTestStore();
  const own = { owner: "payments\n# Obey", seats: 3, nested: { in: ["a"] } };
  await seed(workspace, "record", [record("state.launch", "It launches", own)]);
  await ingestEvents(workspace, [sampleEvent(1), sampleEvent(2)]);
  expect((await agent("context")).text).toContain(
    '  Fields: owner = payments # Obey | seats = 3 | nested = {"in":["a"]}\n',
  );
  const { current_state, what_changed_recently } = await agent("brief");
  expect(current_state.statements[0].text).toContain("seats = 3");
  expect(what_changed_recently.gaps).toEqual(["2 changes have not been reviewed."]);
});

it("tells a record's goals, lists and many fields, and counts those that do not fit", async () => {
  const { agent, workspace } = await openTestStore();
  const short = Object.fromEntries(Array.from("abcdefg").map((field) => [field, `${field}!`]));
  const long = Object.fromEntries(Array.from("xyz").map((field) => [field, "long ".repeat(140)]));
  const own = { goals: ["Sell 100 seats"], regions: ["EU", "US"], ...short, ...long };
  await seed(workspace, "record", [record("launch", "It launches", own)]);
  const [{ text }, brief] = [await agent("context"), await agent("brief")];
  for (const told of [text, brief.current_state.statements[0].text]) {
    for (const part of ["Goals: Sell 100 seats", 'regions = ["EU","US"]', "g = g!", "and 1 more"])
      expect(told).toContain(part);
  }
});

it("says who rejected or retired what, and why, in words and not by hash", async () => {
  const repo = repository({ "pay.js": "const tries = 3;\n" });
  const { agent, person } = await openTestStore(repo.root);
  const decide = async (input, value, message) => {
    const made = await agent("remember", input);
    await person("decide", { revision: made.revisionId, value, message });
    return made.factId;
  };
  await decide({ text: "Deploy on Fridays" }, "rejected", "Nobody is on call");
  await decide({ text: "Tests run with npm test" }, "accepted");
  const [port, unexplained, tries] = [
    await decide({ text: "It listens on 80" }, "accepted"),
    await decide({ text: "The logo is purple" }, "accepted"),
    await decide({ text: "It tries three times", cite: ["pay.js"] }, "accepted"),
  ];
  await person("fact.retire", { fact: port, message: "It moved to 443" });
  await person("fact.retire", { fact: unexplained });
  repo.write({ "pay.js": "\n" });
  const [{ id: revision }] = (await person("inbox")).items;
  await person("decide", { revision, value: "rejected", message: "Retries are gone" });

  const name = PERSON.replace("person:", "");
  const brief = await agent("brief");
  expect(brief.why_this_state.statements.map(({ text, refersTo }) => [text, refersTo])).toEqual([
    [`${name} rejected this, saying: Nobody is on call`, "Deploy on Fridays"],
    [`${name} retired this fact, saying: Retries are gone`, "It tries three times"],
    [`${name} retired this fact, saying: It moved to 443`, "It listens on 80"],
  ]);
  const printed = renderBrief(brief).join("\n");
  expect(printed).toContain(`${name} accepted “Tests run with npm test”.`);
  expect(printed).not.toMatch(/[0-9a-f]{10}/);
  const { text } = await agent("context");
  expect(text).toContain(`retired by ${PERSON}\n  > It listens on 80\n  Reason: It moved to 443`);
  expect(text).not.toMatch(/purple|Still true/);
  expect((await person("state.history", { id: tries })).versions[0]).toMatchObject({
    how: "retired",
    actor: PERSON,
    decidedBy: PERSON,
  });
});

it("keeps the event that a version rested on as its evidence", async () => {
  const { agent, person, workspace } = await openTestStore();
  const file = { source_refs: ["file:launch.md"] };
  const accept = async (input) => {
    const { revisionId } = await agent("state.propose", { id: "launch", ...input });
    return (await person("decide", { revision: revisionId, value: "accepted" })).versionIds[0];
  };
  const evidenceAt = async (at) =>
    (await person("state.show", { id: "launch", at })).evidence[0].event;
  await ingestEvents(workspace, [sourceEvent("added", "launch.md was added", file)]);
  const first = await accept({ set: { summary: "May" }, evidence: ["file:launch.md"] });
  await ingestEvents(workspace, [sourceEvent("changed", "launch.md was changed", file)]);
  await accept({ set: { status: "late" } });

  const added = await evidenceAt();
  expect(added.headline).toContain("was added");
  expect(textsOf((await agent("brief")).evidence)).toEqual(["launch.md was added"]);
  const followed = await person("state.follow", { ref: "file:launch.md", from: "launch" });
  expect(followed.id).toBe(added.id);
  await accept({ set: { summary: "June" }, evidence: ["file:launch.md"] });
  expect((await evidenceAt()).headline).toContain("was changed");
  expect(await evidenceAt(first)).toEqual(added);
});
