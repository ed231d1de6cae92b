import { expect, test } from "vitest";
import { repository } from "../../../../test/support/folders.js";
import { openTestStore } from "../../../../test/support/store.js";

const SAID = [
  "Please use the logger instead of console.log",
  "Use our logger here instead of console.log",
  "Use the logger, not console.log",
];

async function project() {
  const repo = repository({ "README.md": "Shop\n" });
  const store = await openTestStore(repo.root);
  let made = 0;
  /** Comments on a proposal of its own. */
  async function say(messages, by = store.person) {
    const path = `src/part${made++}.js`;
    repo.write({ [path]: `console.log(${made});\n` });
    const { proposalId } = await store.agent("propose", { title: path, new: true });
    for (const message of [messages].flat())
      await by("comment", { proposal: proposalId, message, path, line: 1 });
  }
  const offers = async () =>
    (await store.person("inbox")).items.filter(({ actor }) => actor === "source:review");
  return { ...store, say, offers };
}

test("a comment made on three proposals is offered as a rule, with its comments and code", async () => {
  const { say, offers, person, agent } = await project();
  await say(SAID);
  await say(SAID[1]);
  await say(SAID[0], agent);
  for (const other of ["Rename this variable", "Rename this file", "Rename the table"])
    await say([other, "Looks good, thanks"]);
  expect(await offers()).toEqual([]);

  await say(SAID[2]);
  const before = (await person("status")).eventSetHash;
  const [offer, ...more] = await offers();
  expect(more).toEqual([]);
  const { fact, comments } = await person("fact.compare", { proposal: offer.id });
  expect(comments.map(({ body }) => body)).toEqual(SAID);
  expect(comments[0]).toMatchObject({ path: "src/part0.js", quote: "console.log(1);" });
  expect((await person("fact.list")).facts).toEqual([]);
  expect([before, (await person("status")).eventSetHash]).toEqual([expect.any(String), before]);

  await person("decide", { revision: offer.revisionId, value: "accepted" });
  expect((await agent("context", { paths: ["src/part0.js"] })).text).toContain(fact.text);
  await say(SAID[0]);
  expect(await offers()).toEqual([]);
});

test("a rule that was turned down, or is in use, is not offered", async () => {
  const { say, offers, person } = await project();
  const known = await person("remember", { text: "Add a test for each error case" });
  await person("decide", { revision: known.revisionId, value: "accepted" });
  for (const message of SAID) await say([message, "This needs a test for the error case"]);
  const [offer, ...more] = await offers();
  expect([offer.title, more]).toEqual([expect.stringContaining("logger"), []]);
  await person("decide", { revision: offer.revisionId, value: "rejected" });
  for (const message of SAID) await say(`${message}!`);
  expect(await offers()).toEqual([]);
  expect((await person("fact.list")).facts).toHaveLength(1);
});
