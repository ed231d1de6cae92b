import { expect, test } from "vitest";
import { fork, observation, openStateStore, record } from "../../../test/support/state.js";
import { refusal } from "../../../test/support/store.js";

async function disputed(other) {
  const store = await openStateStore();
  const { versionId } = await store.person("state.show", { id: "launch" });
  const branch = async (value) =>
    (await fork(store.workspace, "record:launch", versionId, value)).id;
  const [late, rival] = [await branch(record("launch", { status: "late" })), await branch(other)];
  const heads = async () => (await store.person("state.heads", { id: "launch" })).heads;
  return { ...store, branch, late, rival, heads };
}

test("only a person keeps one of the competing versions, and only once", async () => {
  const { person, agent, late, rival, heads, read } = await disputed(
    record("launch", { goals: ["a"] }),
  );
  expect((await heads()).map(({ state }) => state.status)).toEqual(["late", "active"]);
  const choice = { id: "launch", keep: late, replaces: [rival] };
  expect(await refusal(agent("state.resolve", choice))).toBe("PERSON_REQUIRED");
  expect(await refusal(person("state.resolve", { ...choice, replaces: [late] }))).toBe(
    "INVALID_INPUT",
  );

  const { versionId: meanwhile } = await person("doc.new", { title: "Any other event" });
  const { versionId } = await person("state.resolve", { id: "launch", keep: late.slice(0, 10) });
  expect((await person("state.show", { id: "launch", at: meanwhile })).heads).toEqual([
    late,
    rival,
  ]);
  expect(await heads()).toMatchObject([{ id: versionId }]);
  expect(await read("launch")).toEqual(record("launch", { status: "late" }));
  const [latest] = (await person("state.history", { id: "launch" })).versions;
  expect(latest).toMatchObject({ how: "resolved", parents: [late, rival] });
  const opposite = { id: "launch", keep: rival, replaces: [late] };
  expect(await refusal(person("state.resolve", opposite))).toBe("STALE_BASE");
  const needless = { id: "launch", keep: versionId };
  expect(await refusal(person("state.resolve", needless))).toBe("INVALID_INPUT");
});

test("a disputed record counts once in each group that a head of it is in", async () => {
  const { person, late } = await disputed(record("launch", { status: "LATE" }));
  const work = async () =>
    (await person("state.counts")).counts.filter(({ family }) => family === "work");
  expect(await work()).toEqual([{ family: "work", status: "late", count: 1 }]);
  await person("state.resolve", { id: "launch", keep: late });
  expect(await work()).toEqual([{ family: "work", status: "late", count: 1 }]);
});

test("a removal can be kept, and a version that the person did not see still competes", async () => {
  const { person, branch, late, rival, heads } = await disputed(null);
  const unseen = await branch(record("launch", { status: "done" }));
  await person("state.resolve", { id: "launch", keep: rival, replaces: [late] });
  expect(await heads()).toMatchObject([{ id: unseen }, { removed: true, state: null }]);
});

test("a ref leads to its record, proposal or source event", async () => {
  const { person, agent, observe } = await openStateStore();
  await observe(observation("late"));
  const { proposalId } = await agent("state.propose", { id: "launch", set: { status: "late" } });
  const follow = (ref) => person("state.follow", { ref });
  expect(await follow("launch")).toEqual({ kind: "state", id: "record:launch" });
  expect(await follow(proposalId)).toEqual({ kind: "proposal", id: proposalId });
  expect(await person("event", await follow("ref:late").then(({ id }) => ({ id })))).toMatchObject({
    headline: "Now late",
  });
  expect(await refusal(follow("laun"))).toBe("NOT_FOUND");
});
