import { expect, test } from "vitest";
import { AGENT } from "../../../test/support/cli.js";
import { EDITED, PLAN, storeWithDocument } from "../../../test/support/documents.js";
import { refusal } from "../../../test/support/store.js";

const TABLE = "| beta | May |\n| ga | June |\n| party | July |\n";

/** Two heads, made from one base. */
async function forked(base, first, second) {
  const store = await storeWithDocument(base);
  await store.save(first.body, first);
  await refusal(store.save(second.body, second));
  const [head, late] = (await store.show()).heads;
  const join = (more) => store.save(undefined, { base: head, joins: [late], ...more });
  return { ...store, join, preview: () => store.person("doc.merge", { id: store.document }) };
}

test("joining heads keeps edits to neighbouring rows, and a title that one side changed", async () => {
  const { join, show } = await forked(
    TABLE,
    { body: TABLE.replace("May", "April") },
    { body: TABLE.replace("June", "August"), title: "Dates" },
  );
  await join();
  expect(await show()).toMatchObject({
    title: "Dates",
    body: "| beta | April |\n| ga | August |\n| party | July |\n",
    competing: [],
  });
});

test("a head whose body was erased can be joined, given the new body", async () => {
  const { join, show, person } = await forked(
    TABLE,
    { body: "Ours\n" },
    { body: "Secret\n", title: "Dates" },
  );
  await person("erase", { id: (await show()).heads[1], field: "body" });
  expect(await refusal(join())).toBe("CONTENT_UNAVAILABLE");
  await join({ body: "Ours\n" });
  expect(await show()).toMatchObject({ title: "Dates", body: "Ours\n", competing: [] });
});

test.each([
  ["CRLF and a BOM", "a\nb\n", "A\nb\n", "\uFEFFa\r\nB\r\n", "\uFEFFA\r\nB\r\n"],
  ["no final newline", "a\nb", "a\nB", "a\nb\nc", "a\nB\nc"],
  ["a dropped final newline", "a\n", "A", "a\nb\n", "A\nb"],
  ["mixed endings", "a\r\nb\nc\n", "a\r\nB\nc\n", "a\r\nb\nC\n", "a\r\nB\nC\n"],
])("texts with %s merge as clean ones do", async (_, base, first, second, body) => {
  const { preview } = await forked(base, { body: first }, { body: second });
  expect(await preview()).toMatchObject({ body, collisions: 0 });
});

test("a collision is marked, and nothing is stored until a person has settled each", async () => {
  const { join, preview, show } = await forked(
    TABLE,
    { body: TABLE.replace("May", "April").replace("June", "Soon"), title: "One" },
    { body: TABLE.replace("June", "Never"), title: "Other" },
  );
  const { body, titles } = await preview();
  expect(titles).toEqual(["One", "Other"]);
  expect(body.replace(/ \(\w+\)/g, "")).toBe(
    "| beta | April |\n<<<<<<< version 2\n| ga | Soon |\n=======\n| ga | Never |\n>>>>>>> version 3\n| party | July |\n",
  );
  for (const given of [{}, { title: "Both" }, { body: "Both" }, { title: "Both", body }])
    expect(await refusal(join(given))).toBe("MERGE_COLLISION");
  await join({ title: "Both", body: "Both" });
  expect(await show()).toMatchObject({ title: "Both", body: "Both", competing: [] });
});

test("an overtaken proposal is merged with the head, and stays its author's", async () => {
  const { person, propose, save, show } = await storeWithDocument();
  const { proposalId: proposal, revisionId: first } = await propose();
  await save(`${PLAN}More\n`);
  const { revisionId } = await person("doc.refresh", { proposal });
  expect(await refusal(person("doc.refresh", { proposal: first }))).toBe("STALE_REVISION");
  await person("decide", { revision: revisionId, value: "accepted" });
  expect(await show()).toMatchObject({ body: `${EDITED}More\n`, proposals: [{ actor: AGENT }] });
  expect(await refusal(person("doc.refresh", { proposal }))).toBe("ALREADY_DECIDED");
});

test("a proposal that collides with the head takes a text made on that very head", async () => {
  const { person, propose, save } = await storeWithDocument();
  const { proposalId: proposal } = await propose();
  const { versionId: base } = await save(PLAN.replace("Friday", "Sunday"));
  expect(await refusal(person("doc.refresh", { proposal }))).toBe("MERGE_COLLISION");
  await save("Newer\n", { base });
  expect(await refusal(person("doc.refresh", { proposal, base, body: "x" }))).toBe("STALE_BASE");
});

test("an agent neither revises nor refreshes another's proposal", async () => {
  const { as, propose, document, base } = await storeWithDocument();
  const { proposalId: revises } = await propose();
  const other = as("agent:other");
  const revised = other("doc.propose", { document, base, body: "Mine", revises });
  expect(await refusal(revised)).toBe("PERSON_REQUIRED");
  expect(await refusal(other("doc.refresh", { proposal: revises }))).toBe("PERSON_REQUIRED");
});
