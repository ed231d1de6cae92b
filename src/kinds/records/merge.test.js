import { expect, test } from "vitest";
import { AGENT, PERSON } from "../../../test/support/cli.js";
import { fork, openStateStore, record } from "../../../test/support/state.js";
import { refusal } from "../../../test/support/store.js";

const N1 = { id: "n1", summary: "Load test", owner_ref: "ops", status: "active" };
const START = { dates: { beta: "May", ga: "June" }, next_actions: [N1] };
const FIRST = { dates: { beta: "April", ga: "June" }, next_actions: [{ ...N1, status: "done" }] };
const SECOND = { dates: { beta: "May", ga: "July" }, next_actions: [{ ...N1, owner_ref: "qa" }] };
const BOTH = {
  dates: { beta: "April", ga: "July" },
  next_actions: [{ ...N1, status: "done", owner_ref: "qa" }],
};
const RIVAL = { dates: { beta: "March", ga: "July" }, next_actions: [] };

async function openLaunch() {
  const store = await openStateStore();
  await store.load("record", record("launch", START));
  return store;
}

async function overtaken(set) {
  const store = await openLaunch();
  const first = await store.agent("state.propose", { id: "launch", set: FIRST });
  const { proposalId: proposal } = await store.agent("state.propose", { id: "launch", set });
  await store.decide(first);
  return {
    ...store,
    proposal,
    refresh: (more) => store.person("state.refresh", { proposal, ...more }),
  };
}

async function disputed(other) {
  const store = await openLaunch();
  const { versionId } = await store.person("state.show", { id: "launch" });
  const heads = [];
  for (const fields of [FIRST, other])
    heads.push(
      (await fork(store.workspace, "record:launch", versionId, record("launch", fields))).id,
    );
  return {
    ...store,
    heads,
    resolve: (more) => store.person("state.resolve", { id: "launch", ...more }),
  };
}

test("a refresh keeps both sides' nested fields and one of each item, under its author's name", async () => {
  const { refresh, decide, read, person, proposal } = await overtaken(SECOND);
  await decide(await refresh());
  expect(await read("launch")).toMatchObject(BOTH);
  const { revisions } = await person("proposal", { id: proposal });
  expect(revisions.map(({ actor }) => actor)).toEqual([AGENT, AGENT]);
});

test("a refresh chooses nothing by default, and takes a side or a value for each collision", async () => {
  const { refresh, decide, read, person, proposal } = await overtaken(RIVAL);
  const { collisions } = await person("state.changes", { proposal });
  expect(collisions).toMatchObject([
    { path: "dates.beta", base: "May", sides: [{ value: "March" }, { value: "April" }] },
    { path: "next_actions[n1]", sides: [{ name: "proposed" }, { name: "current" }] },
  ]);
  const take = { "next_actions[n1]": "current" };
  expect(await refusal(refresh())).toBe("MERGE_COLLISION");
  expect(await refusal(refresh({ take }))).toBe("MERGE_COLLISION");
  for (const mistake of [{ "dates.beta": "mine" }, { "dates.ga": "current" }])
    expect(await refusal(refresh({ take: { ...take, ...mistake } }))).toBe("INVALID_INPUT");
  await decide(await refresh({ take, set: { "dates.beta": "Easter" } }));
  expect(await read("launch")).toMatchObject({ ...FIRST, dates: { beta: "Easter", ga: "July" } });
  const { revisions } = await person("proposal", { id: proposal });
  expect(revisions[1].description).toContain(`${PERSON} chose the result`);
});

test("an agent neither revises nor refreshes another's proposal", async () => {
  const { as, agent, proposal } = await overtaken(SECOND);
  const other = as("agent:other");
  const revised = other("state.propose", { id: "launch", set: { status: "x" }, revises: proposal });
  expect(await refusal(revised)).toBe("PERSON_REQUIRED");
  expect(await refusal(other("state.refresh", { proposal }))).toBe("PERSON_REQUIRED");
  const { proposalId: revises } = await agent("remember", { text: "We ship on Fridays" });
  expect(await refusal(other("remember", { text: "Never", revises }))).toBe("PERSON_REQUIRED");
});

test("a rejected proposal is not reopened by a refresh", async () => {
  const { refresh, decide, proposal } = await overtaken(SECOND);
  await decide({ revisionId: proposal }, "rejected", { message: "No" });
  expect(await refusal(refresh())).toBe("ALREADY_DECIDED");
});

test("competing versions are merged, once their collisions are settled with valid values", async () => {
  const clean = await disputed(SECOND);
  await clean.resolve();
  expect(await clean.read("launch")).toMatchObject(BOTH);

  const { resolve, read, heads } = await disputed(RIVAL);
  const take = { "dates.beta": heads[1] };
  expect(await refusal(resolve({ take }))).toBe("MERGE_COLLISION");
  expect(await refusal(resolve({ take, set: { "next_actions[n1]": 7 } }))).toBe("INVALID_INPUT");
  await resolve({ take: { ...take, "next_actions[n1]": heads[0].slice(0, 6) } });
  expect(await read("launch")).toMatchObject({ ...FIRST, dates: RIVAL.dates });
});

test("a change to a disputed record keeps every head's edits, or must set what they dispute", async () => {
  const late = { id: "launch", set: { status: "late" } };
  const { agent, decide, read } = await disputed(SECOND);
  await decide(await agent("state.propose", late));
  expect(await read("launch")).toMatchObject({ ...BOTH, status: "late" });

  const colliding = await disputed(RIVAL);
  await expect(colliding.agent("state.propose", late)).rejects.toThrow("next_actions, dates");
});

test("a proposal sets a nested field by the path that a collision would name", async () => {
  const { agent, person, decide } = await openLaunch();
  await decide(await agent("state.propose", { id: "launch", set: { "dates.ga": "July" } }));
  const shown = JSON.stringify(await person("state.show", { id: "launch" }));
  expect(shown).toContain('"dates":{"beta":"May","ga":"July"}');
  expect(shown).not.toContain("dates.ga");
});
