import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository, scratchFolder } from "../../../test/support/folders.js";
import { openTestStore, refusal } from "../../../test/support/store.js";

async function project() {
  const repo = repository({ "src/pay.js": "one\ntwo\nthree\n\nfive\n", "logo.png": "\0\x01" });
  const store = await openTestStore(repo.root);
  const accept = async (input) => {
    const made = await store.agent("remember", input);
    await store.person("decide", { revision: made.revisionId, value: "accepted" });
    return made;
  };
  const texts = async () => (await store.person("fact.list")).facts.map(({ text }) => text).sort();
  return { repo, ...store, accept, texts };
}

test("a fact waits for a person, with the lines that it cites", async () => {
  const { repo, agent, person, texts } = await project();
  const input = { text: "Two follows one", cite: ["pay.js:1-2"] };
  const made = await agent("remember", input, { cwd: join(repo.root, "src") });
  expect(await texts()).toEqual([]);
  await person("decide", { revision: made.revisionId, value: "accepted" });
  const citations = [{ path: "src/pay.js", lines: { start: 1, end: 2 }, quote: "one\ntwo" }];
  expect((await person("fact.list")).facts).toEqual([
    { id: made.factId, text: input.text, citations, stale: null },
  ]);
});

test("saying it again adds nothing, before or after it is accepted", async () => {
  const { agent, person } = await project();
  const input = { text: "Two follows one", cite: ["src/pay.js:2"] };
  const { proposalId, revisionId } = await agent("remember", input);
  expect(await agent("remember", input)).toMatchObject({ proposalId, unchanged: true });
  await person("decide", { revision: revisionId, value: "accepted" });
  expect(await agent("remember", input)).toMatchObject({ proposalId, status: "accepted" });
});

test("a citation that cannot be kept is refused, and nothing is stored", async () => {
  const { repo, agent, person } = await project();
  const outside = join(scratchFolder(), "private.txt");
  writeFileSync(outside, "private\n");
  symlinkSync(outside, join(repo.root, "link.txt"));
  const refused = (cite) => refusal(agent("remember", { text: "A fact", cite: [cite] }));
  expect(await refused("src/none.js:1")).toBe("NOT_FOUND");
  const lines = ["0", "6", "3-2", "4"].map((range) => `src/pay.js:${range}`);
  for (const cite of [...lines, "src", "logo.png", outside, "link.txt", ".git/config"]) {
    expect([cite, await refused(cite)]).toEqual([cite, "INVALID_INPUT"]);
  }
  expect(await person("status")).toMatchObject({ eventCount: 0 });
});

test("a standing rule has a comment as evidence, and outlasts its path's code", async () => {
  const { repo, agent, person, accept } = await project();
  repo.write({ "src/pay.js": "log(card)\n" });
  const { proposalId } = await agent("propose", {});
  const { commentId } = await person("comment", { proposal: proposalId, message: "No cards" });
  const rule = await accept({ text: "Never log cards", paths: ["src/"], evidence: [commentId] });
  const { revisions } = await person("show", { id: rule.proposalId });
  expect(revisions[0].evidence).toEqual([commentId]);
  repo.write({ "src/pay.js": "" });
  expect((await person("fact.list")).facts).toMatchObject([
    { citations: [{ path: "src", quote: null }], stale: null },
  ]);
});

test("similar facts are those that share its words or its lines", async () => {
  const { agent, accept } = await project();
  await accept({ text: "Payments retry three times" });
  await accept({ text: "Payments are settled in the evening" });
  await accept({ text: "Counting starts at one", cite: ["src/pay.js:1-2"] });
  await accept({ text: "数据库迁移在周五完成" });
  const similar = async (text, cite) =>
    (await agent("remember", { text, cite })).similar.map((fact) => fact.text);
  expect(await similar("A payment is retried five times")).toEqual(["Payments retry three times"]);
  expect(await similar("Nothing alike", ["src/pay.js:2-3"])).toEqual(["Counting starts at one"]);
  expect(await similar("数据库迁移在周一完成")).toEqual(["数据库迁移在周五完成"]);
  expect(await similar('The "logo" OR (is) purple*')).toEqual([]);
});

test("accepting in place of a fact retires it, and overturning that brings it back", async () => {
  const { agent, person, accept, texts } = await project();
  const old = await accept({ text: "Payments retry three times" });
  const { revisionId: revision } = await agent("remember", { text: "Payments retry five times" });
  const choice = { revision, replaces: [old.factId.slice(0, 9)] };
  expect(await refusal(agent("fact.accept", choice))).toBe("PERSON_REQUIRED");
  expect(await refusal(person("fact.accept", { revision, replaces: ["none"] }))).toBe("NOT_FOUND");
  expect(await texts()).toEqual(["Payments retry three times"]);

  const { decisionId } = await person("fact.accept", choice);
  expect(await texts()).toEqual(["Payments retry five times"]);
  await person("decide", { revision, value: "rejected", replaces: [decisionId] });
  expect(await texts()).toEqual(["Payments retry three times"]);
});

test("a proposal may itself name the fact that it replaces", async () => {
  const { accept, texts } = await project();
  const old = await accept({ text: "Payments retry three times" });
  await accept({ text: "Payments never retry", replaces: old.proposalId });
  expect(await texts()).toEqual(["Payments never retry"]);
});

test("a change of letter case or of type is a change, and one of spacing is none", async () => {
  const { agent, accept, texts } = await project();
  const { proposalId } = await accept({ text: "Set api_key", type: "tooling" });
  expect(await agent("remember", { text: "Set  api_key." })).toMatchObject({ proposalId });
  for (const input of [{ text: "Set API_KEY" }, { text: "Set API_KEY", type: "lesson" }])
    expect(await accept(input)).toMatchObject({ status: "open", unchanged: false });
  expect(await texts()).toEqual(["Set API_KEY"]);
});

test("a person accepts a proposed or a stale fact in their own words", async () => {
  const { repo, agent, person, texts } = await project();
  const made = await agent("remember", { text: "Its two", cite: ["src/pay.js:2"] });
  await person("fact.accept", { revision: made.revisionId, text: "It is two" });
  const { acceptedAs } = await person("fact.compare", { proposal: made.proposalId });
  expect((await person("fact.list")).facts).toEqual([acceptedAs]);
  expect(await agent("remember", { text: "It is two" })).toMatchObject({
    factId: acceptedAs.id,
    unchanged: true,
  });

  repo.write({ "src/pay.js": "one\n2\nthree\n" });
  const [{ revisionId: revision }] = (await person("inbox")).items;
  await person("fact.accept", { revision, text: "It is 2" });
  expect((await person("fact.list")).facts).toMatchObject([
    { text: "It is 2", citations: [{ quote: "2" }], stale: null },
  ]);
  await person("decide", { revision, value: "rejected", overturn: true });
  expect(await texts()).toEqual([]);
});
