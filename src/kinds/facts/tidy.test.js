import { expect, test } from "vitest";
import { repository } from "../../../test/support/folders.js";
import { openTestStore, refusal } from "../../../test/support/store.js";

async function project() {
  const store = await openTestStore(repository({ "pay.js": "one\ntwo\n" }).root);
  const ids = [];
  for (const input of [
    { text: "Payments retry three times", cite: ["pay.js:1"] },
    { text: "A payment is retried three times", cite: ["pay.js:2"] },
    { text: "Payments are in cents", cite: ["pay.js:1"] },
  ]) {
    const made = await store.agent("remember", input);
    await store.person("decide", { revision: made.revisionId, value: "accepted" });
    ids.push(made.factId);
  }
  return { ...store, ids, listed: async () => (await store.person("fact.list")).facts };
}

test("a fact shows when it was last told, and a preview tells nobody", async () => {
  const { agent, listed } = await project();
  await agent("context.preview");
  expect((await listed()).filter(({ lastTold }) => lastTold)).toEqual([]);
  const start = new Date().toISOString();
  await agent("context");
  expect((await listed()).map(({ lastTold }) => lastTold >= start)).toEqual([true, true, true]);
});

test("near-duplicates are found, and a merge keeps what each cited", async () => {
  const { person, agent, listed, ids } = await project();
  const [keep, other] = ids;
  const { groups } = await person("fact.duplicates");
  expect(groups.map((facts) => facts.map(({ id }) => id))).toEqual([[keep, other].sort()]);
  await person("fact.always", { fact: other });
  expect(await refusal(agent("fact.merge", { keep, facts: [other] }))).not.toBe("not refused");
  expect(await refusal(person("fact.merge", { keep, facts: [keep] }))).toBe("INVALID_INPUT");
  await person("fact.merge", { keep, facts: [other] });
  const facts = await listed();
  expect(facts).toHaveLength(2);
  const citations = [{ quote: "one" }, { quote: "two" }];
  expect(facts.find(({ id }) => id === keep)).toMatchObject({ always: true, citations });
});

test("several facts are retired together, or none is", async () => {
  const { person, listed, ids } = await project();
  const facts = [ids[0], ids[1], ids[0]];
  const wrong = person("fact.retire.each", { facts: [...facts, "fact.none"] });
  expect(await refusal(wrong)).toBe("NOT_FOUND");
  expect(await listed()).toHaveLength(3);
  expect(await person("fact.retire.each", { facts })).toEqual({ retired: 2 });
  expect((await listed()).map(({ id }) => id)).toEqual([ids[2]]);
});
