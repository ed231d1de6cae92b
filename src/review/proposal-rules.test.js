import { expect, test } from "vitest";
import { proposalEvent } from "./proposal-rules.ts";
import { settle } from "./settle.ts";

const fact = (id, payload) => ({ id, subject: "p", payload });
const revision = (id, supersedes = []) => fact(id, { objectId: "same", supersedes });
const decided = (value, replaces = []) => ({
  decisions: [fact("d", { revision: "r1", value, replaces })],
});
const WITHDRAWN = { withdrawals: [fact("w", { revisions: ["r1"] })] };

/** A proposal whose revision r1 has the content "same". */
function given(facts, more) {
  const review = settle({ revisions: [revision("r1")], ...facts });
  const state = { review, isContinued: false, words: { title: "Title" }, ...more };
  return {
    when: (command) => ({
      thenIs: (event) =>
        expect(proposalEvent(state, { objectId: "same", ...command })).toMatchObject(event),
    }),
  };
}

const STARTED = { type: "started" };
const REPEATED = { type: "repeated", revision: { id: "r1" } };
const revised = (...supersedes) => ({ type: "revised", supersedes });

test("other content revises the proposal that it continues, and else starts one", () => {
  given({}, { isContinued: true }).when({ objectId: "other" }).thenIs(revised("r1"));
  given({}).when({ objectId: "other" }).thenIs(STARTED);
  expect(proposalEvent(undefined, { objectId: "same" })).toEqual(STARTED);
});

test("the same content records nothing, whatever was decided on it", () => {
  given({}).when({ title: "Title" }).thenIs(REPEATED);
  for (const value of ["accepted", "rejected", "needs_changes"]) {
    given(decided(value), { isContinued: true }).when({}).thenIs(REPEATED);
  }
});

test("new words or a new base make a revision, until the proposal is finished", () => {
  for (const command of [{ title: "Better" }, { description: "Why" }, { rebased: true }]) {
    given(decided("needs_changes")).when(command).thenIs(revised("r1"));
    given(decided("accepted")).when(command).thenIs(REPEATED);
  }
});

test("a change that was withdrawn, or whose acceptance is spent, is reviewed again", () => {
  given(WITHDRAWN).when({}).thenIs(STARTED);
  given(WITHDRAWN, { isContinued: true }).when({}).thenIs(revised("r1"));
  given(decided("accepted"), { isSpent: true }).when({}).thenIs(STARTED);
  given(decided("accepted"), { isSpent: true, isContinued: true }).when({}).thenIs(revised("r1"));
});

test("a revision supersedes every rival, also one that a decision set aside", () => {
  const revisions = [revision("r1"), revision("r2")];
  given({ revisions }, { isContinued: true }).when({}).thenIs(revised("r1", "r2"));
  given({ revisions, ...decided("needs_changes", ["r2"]) }, { isContinued: true })
    .when({ objectId: "other" })
    .thenIs(revised("r1", "r2"));
});
