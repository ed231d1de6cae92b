import { describe, expect, test } from "vitest";
import { decisionEvents } from "./decision-rules.ts";
import { settle, waitsForPerson } from "./settle.ts";

const [ANA, BEN] = ["person:ana", "person:ben"];

const fact = (list, id, payload, actor) => ({ list, id, subject: "p", actor, payload });
const proposed = (id, supersedes = []) => fact("revisions", id, { supersedes, change: "change" });
const asked = (id, blocking) => fact("questions", id, { blocking });
const answered = (id, question) => fact("answers", id, { question, replaces: [] });
const withdrawn = (...revisions) => fact("withdrawals", "w", { revisions });
const decided = (id, actor, value, more) =>
  fact("decisions", id, { revision: "r1", value, replaces: [], ...more }, actor);

function settled(facts) {
  const lists = { revisions: [proposed("r1")] };
  for (const each of facts) (lists[each.list] ??= []).push(each);
  return settle(lists);
}

/** What stands after revision r1 was proposed. With `applied`, it is of a kind that has versions. */
function given(facts, { applied, reasons = new Map() } = {}) {
  const review = settled(facts);
  const state = { review, revision: review.revisions[0], reasons, applied };
  return {
    when(actor, value, more) {
      const run = () => decisionEvents(state, { actor, value, replaces: [], ...more });
      return {
        thenRecords: (...events) => expect(run()).toMatchObject(events),
        thenRefuses: (code) => expect(run).toThrow(expect.objectContaining({ code })),
      };
    },
  };
}

const decision = (value, replaces = []) => ({ type: "decided", fields: { value, replaces } });
const repeatOf = (id) => ({ type: "repeated", decision: { id } });

describe("deciding", () => {
  test("a new decision replaces the same person's, and nobody else's", () => {
    given([decided("d1", ANA, "rejected"), decided("d2", BEN, "rejected")])
      .when(ANA, "accepted")
      .thenRecords(decision("accepted", ["d1"]));
  });

  test("only two named tracks keep one person's decisions apart", () => {
    const objection = given([decided("d1", ANA, "needs_changes", { track: "security" })]);
    objection.when(ANA, "accepted", { track: "style" }).thenRecords(decision("accepted"));
    objection.when(ANA, "accepted").thenRecords(decision("accepted", ["d1"]));
  });

  test("saying one of one's own two opposed decisions again settles them", () => {
    given([decided("d1", ANA, "accepted"), decided("d2", ANA, "rejected")])
      .when(ANA, "accepted")
      .thenRecords(decision("accepted", ["d1", "d2"]));
  });

  test("overturning one's acceptance needs confirming, and reverts what it applied", () => {
    const version = { id: "v1" };
    const accepted = given([decided("d1", ANA, "accepted")], { applied: [version] });
    accepted.when(ANA, "rejected").thenRefuses("CONFIRMATION_REQUIRED");
    accepted.when(ANA, "needs_clarification").thenRefuses("CONFIRMATION_REQUIRED");
    for (const confirmed of [{ overturn: true }, { replaces: ["d1"] }]) {
      accepted
        .when(ANA, "rejected", confirmed)
        .thenRecords(decision("rejected", ["d1"]), { type: "reverted", version });
    }
    accepted
      .when(ANA, "accepted_with_follow_up")
      .thenRecords(decision("accepted_with_follow_up", ["d1"]));
  });

  test("disagreeing with someone else reverts nothing, and is refused in bulk", () => {
    const accepted = given([decided("d1", BEN, "accepted")], { applied: [{ id: "v1" }] });
    accepted.when(ANA, "rejected").thenRecords(decision("rejected"));
    accepted.when(ANA, "rejected", { inBulk: true, overturn: true }).thenRefuses("ALREADY_DECIDED");
  });

  test("an acceptance applies the change, or the person's edit of it, once", () => {
    const open = given([], { applied: [] });
    open
      .when(ANA, "accepted")
      .thenRecords(decision("accepted"), { type: "applied", change: "change" });
    open
      .when(ANA, "accepted", { amended: "edit" })
      .thenRecords(decision("accepted"), { type: "applied", change: "edit" });

    const applied = given([decided("d1", BEN, "accepted")], { applied: [{ id: "v1" }] });
    applied.when(ANA, "accepted").thenRecords(repeatOf("d1"));
    applied.when(ANA, "accepted", { amended: "edit" }).thenRefuses("STALE_BASE");
  });

  test("the same words are a repeat, and new words or comments are not", () => {
    const rejected = given([decided("d1", ANA, "rejected")], { reasons: new Map([["d1", "No"]]) });
    rejected.when(ANA, "rejected", { message: "No" }).thenRecords(repeatOf("d1"));
    rejected.when(ANA, "rejected", { message: "Never" }).thenRecords(decision("rejected", ["d1"]));
    rejected.when(ANA, "rejected", { hasComments: true }).thenRecords(decision("rejected", ["d1"]));
  });

  test("a blocking question holds acceptance alone", () => {
    const held = given([asked("q1", true)]);
    held.when(ANA, "accepted").thenRefuses("OPEN_QUESTION");
    held.when(ANA, "rejected").thenRecords(decision("rejected"));
  });

  test("what was superseded or withdrawn cannot be decided", () => {
    given([proposed("r2", ["r1"])])
      .when(ANA, "rejected")
      .thenRefuses("STALE_REVISION");
    given([withdrawn("r1")])
      .when(ANA, "accepted")
      .thenRefuses("WITHDRAWN");
  });
});

describe("settling", () => {
  const accepted = decided("d1", ANA, "accepted");
  const choosing = decided("d1", ANA, "accepted", { replaces: ["r2"] });
  test.each([
    ["nothing", "open", true, []],
    ["an acceptance", "accepted", false, [accepted]],
    ["a later revision", "open", true, [accepted, proposed("r2", ["r1"])]],
    ["two who disagree", "ambiguous", true, [accepted, decided("d2", BEN, "rejected")]],
    ["a competing revision", "ambiguous", true, [accepted, proposed("r2")]],
    ["a choice between revisions", "accepted", false, [choosing, proposed("r2")]],
    ["a withdrawal beside an acceptance", "accepted", false, [accepted, withdrawn("r1")]],
    ["an open question", "accepted", true, [accepted, asked("q1", false)]],
    ["its answer", "accepted", false, [accepted, asked("q1", false), answered("a1", "q1")]],
  ])("given %s, in either order, then it is %s", (_, status, waits, facts) => {
    for (const review of [settled(facts), settled(facts.toReversed())]) {
      expect([review.status, waitsForPerson(review)]).toEqual([status, waits]);
    }
  });
});
