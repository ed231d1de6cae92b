import { describe, expect, test } from "vitest";
import { storeWithDocument } from "../../test/support/documents.js";
import { arriveLike, openReview } from "../../test/support/review.js";
import { refusal } from "../../test/support/store.js";
import { decisionValue } from "./events.ts";

const ids = (items) => items.map(({ id }) => id);

test.each(decisionValue.options)("%s becomes the status and leaves the inbox", async (value) => {
  const { person, read, proposal, revision } = await openReview();
  expect(ids((await person("inbox")).items)).toEqual([proposal]);
  expect(await person("decide", { revision, value, message: "Because" })).toMatchObject({
    status: value,
  });
  expect((await read()).decisions).toMatchObject([
    { value, body: "Because", revisionId: revision },
  ]);
  expect(await person("inbox")).toMatchObject({ items: [], waiting: 0 });
});

test("an agent neither decides nor answers", async () => {
  const { agent, read, proposal, revision } = await openReview();
  const { questionId } = await agent("ask", { proposal, message: "May I?" });
  expect(await refusal(agent("decide", { revision, value: "rejected" }))).toBe("PERSON_REQUIRED");
  expect(await refusal(agent("answer", { question: questionId, message: "Yes" }))).toBe(
    "PERSON_REQUIRED",
  );
  expect(await read()).toMatchObject({ status: "open", decisions: [] });
});

describe("a decision binds the revision that was read", () => {
  test("a superseded revision is stale, and so is a proposal's id once it has two", async () => {
    const { person, revise, proposal, revision } = await openReview();
    const second = await revise("changed again\n");
    for (const stale of [revision, proposal]) {
      expect(await refusal(person("decide", { revision: stale, value: "accepted" }))).toBe(
        "STALE_REVISION",
      );
    }
    const decided = await person("decide", {
      revision: second.revisionId.slice(0, 8),
      value: "accepted",
    });
    expect(decided.status).toBe("accepted");
  });

  test("a later revision is undecided again", async () => {
    const { person, revise, read, proposal } = await openReview();
    await person("decide", { revision: proposal, value: "accepted" });
    await revise("sneaked in\n", { revises: proposal });
    const { status, revisions } = await read();
    expect([status, ...revisions.map((each) => each.status)]).toEqual(["open", "accepted", "open"]);
  });
});

describe("nothing is settled by time", () => {
  test("decisions that disagree are ambiguous until one names what it replaces", async () => {
    const { person, as, read, proposal, revision } = await openReview();
    const first = await person("decide", { revision, value: "accepted" });
    const second = await as("person:security@example.com")("decide", {
      revision,
      value: "rejected",
    });
    expect(second.status).toBe("ambiguous");
    expect((await person("inbox")).items).toMatchObject([{ id: proposal, status: "ambiguous" }]);

    const replaces = [first.decisionId, second.decisionId];
    expect((await person("decide", { revision, value: "needs_changes", replaces })).status).toBe(
      "needs_changes",
    );
    expect((await read()).decisions.map(({ replaced }) => replaced)).toEqual([true, true, false]);
  });

  test("competing heads stay ambiguous until a decision sets one aside", async () => {
    const { workspace, person, revise, read } = await openReview();
    const ours = (await revise("ours\n")).revisionId;
    const theirs = await arriveLike(workspace, ours, { objectId: "another" });
    expect(await read()).toMatchObject({ status: "ambiguous", heads: [ours, theirs] });
    expect((await person("decide", { revision: ours, value: "accepted" })).status).toBe(
      "ambiguous",
    );
    await person("decide", { revision: ours, value: "accepted", replaces: [theirs] });
    expect(await read()).toMatchObject({ status: "accepted", heads: [ours] });
  });

  test("a new revision joins competing heads", async () => {
    const { workspace, revise, read } = await openReview();
    const ours = (await revise("ours\n")).revisionId;
    await arriveLike(workspace, ours, { objectId: "another" });
    const joined = await revise("both\n");
    expect(await read()).toMatchObject({ status: "open", heads: [joined.revisionId] });
  });

  test("only this proposal's decisions and heads can be replaced", async () => {
    const { person, revision } = await openReview();
    expect(
      await refusal(person("decide", { revision, value: "accepted", replaces: [revision] })),
    ).toBe("INVALID_INPUT");
  });
});

describe("questions", () => {
  test("a blocking one holds acceptance until it has exactly one standing answer", async () => {
    const { agent, person, proposal, revision } = await openReview();
    const { questionId: question } = await agent("ask", { proposal, message: "Which?" });
    const accept = () => refusal(person("decide", { revision, value: "accepted_with_follow_up" }));
    expect(await accept()).toBe("OPEN_QUESTION");

    const first = await person("answer", { question, message: "This" });
    const second = await person("answer", { question, message: "That" });
    expect([first.status, second.status, await accept()]).toEqual([
      "answered",
      "ambiguous",
      "OPEN_QUESTION",
    ]);

    await person("answer", {
      question,
      message: "That",
      replaces: [first.answerId, second.answerId],
    });
    expect(await accept()).toBe("not refused");
  });

  test("a blocking one does not hold a rejection", async () => {
    const { agent, person, proposal, revision } = await openReview();
    await agent("ask", { proposal, message: "Which?" });
    await person("decide", { revision, value: "rejected" });
    expect((await person("inbox")).items).toEqual([]);
  });

  test("an advisory one holds nothing, but stays in the inbox until answered", async () => {
    const { agent, person, proposal, revision } = await openReview();
    const { questionId } = await agent("ask", { proposal, message: "Nice?", advisory: true });
    await person("decide", { revision, value: "accepted" });
    expect((await person("inbox")).items).toMatchObject([{ status: "accepted", openQuestions: 1 }]);
    await person("answer", { question: questionId, message: "Very" });
    expect((await person("inbox")).items).toEqual([]);
  });
});

describe("repeats", () => {
  test("the same decision, however often and at once, is one", async () => {
    const { person, read, revision } = await openReview();
    const all = await Promise.all(
      [1, 2, 3, 4].map(() => person("decide", { revision, value: "accepted" })),
    );
    expect(new Set(all.map(({ decisionId }) => decisionId)).size).toBe(1);
    expect((await read()).decisions).toHaveLength(1);
  });

  test("a replayed request returns its first result before any guard runs", async () => {
    const { person, revise, revision } = await openReview();
    const decide = (value) => person("decide", { revision, value }, { requestId: "once" });
    const first = await decide("needs_changes");
    await revise("next round\n");
    expect((await decide("needs_changes")).decisionId).toBe(first.decisionId);
    expect(await refusal(decide("rejected"))).toBe("KEY_CONFLICT");
  });
});

describe("withdrawing", () => {
  test("takes a proposal out of the inbox, and only its author or a person may", async () => {
    const { agent, as, person, proposal, revision } = await openReview();
    expect(await refusal(as("agent:other")("withdraw", { proposal }))).toBe("PERSON_REQUIRED");
    expect((await agent("withdraw", { proposal })).status).toBe("withdrawn");
    expect((await person("inbox")).items).toEqual([]);
    expect(await refusal(person("decide", { revision, value: "accepted" }))).toBe("WITHDRAWN");
  });

  test("cannot undo a rejection", async () => {
    const { agent, person, proposal, revision } = await openReview();
    await person("decide", { revision, value: "rejected" });
    expect(await refusal(agent("withdraw", { proposal }))).toBe("ALREADY_DECIDED");
  });
});

test("the inbox pages by key, oldest first", async () => {
  const { person, revise, proposal } = await openReview();
  const later = [];
  for (const text of ["a\n", "b\n"]) later.push((await revise(text, { new: true })).proposalId);
  const first = await person("inbox", { limit: 2 });
  const second = await person("inbox", { limit: 2, after: first.next });
  expect([ids(first.items), ids(second.items), second.next]).toEqual([
    [proposal, later[0]],
    [later[1]],
    null,
  ]);
});

test("a rival revision stays aside when the decision that chose against it is replaced", async () => {
  const { workspace, person, revision } = await openReview();
  const rival = await arriveLike(workspace, revision, { objectId: "another" });
  await person("decide", { revision, value: "needs_clarification", replaces: [rival] });
  const { decisionId, status } = await person("decide", { revision, value: "rejected" });
  expect(status).toBe("rejected");
  const overturned = await person("decide", {
    revision,
    value: "accepted",
    replaces: [decisionId],
  });
  expect(overturned.status).toBe("accepted");
});

test("comments on any revision of the proposal go with a decision, or nothing does", async () => {
  const { person, revise, read, proposal, revision: first } = await openReview();
  const { revisionId: revision } = await revise("second\n");
  const other = await revise("another\n", { new: true });
  const decide = (on) => {
    const comments = [{ message: "Now" }, { revision: on, message: "Then" }];
    return person("decide", { revision, value: "needs_changes", comments }, { requestId: on });
  };
  expect(await refusal(decide(other.revisionId))).toBe("INVALID_INPUT");
  expect(await decide(first)).toEqual(await decide(first));
  expect(await read()).toMatchObject({
    id: proposal,
    decisions: [{ value: "needs_changes" }],
    comments: [
      { body: "Now", revisionId: revision },
      { body: "Then", revisionId: first },
    ],
  });
});

test("a preview gives the refusal that deciding gives, and records nothing", async () => {
  const { workspace, person, propose, save } = await storeWithDocument();
  const { revisionId: revision } = await propose();
  await save("Rewritten.\n");
  const head = await workspace.ledger.log.head();
  const { outcomes } = await person("decide.preview", { revisions: [revision] });
  const error = await person("decide", { revision, value: "accepted" }).catch((thrown) => thrown);
  expect(error.code).toBe("STALE_BASE");
  expect(outcomes.map((each) => each.refusal)).toEqual([
    error.toJSON(),
    error.toJSON(),
    null,
    null,
    null,
  ]);
  expect(await workspace.ledger.log.head()).toBe(head);
});
