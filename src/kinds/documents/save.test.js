import { expect, test } from "vitest";
import { EDITED, PLAN, storeWithDocument } from "../../../test/support/documents.js";
import { refusal } from "../../../test/support/store.js";

const origins = ({ versions }) => versions.map(({ origin }) => origin);

test("a document keeps the event that it started from, through later versions", async () => {
  const { person, base: event } = await storeWithDocument();
  const { documentId, versionId } = await person("doc.new", {
    title: "Notes",
    from: event.slice(0, 8),
  });
  await person("doc.save", { document: documentId, base: versionId, body: "More" });
  const { sources } = await person("doc.show", { document: documentId });
  expect(sources).toMatchObject([{ id: event, headline: "Plan" }]);
});

test("restoring appends a version, and every earlier one stays readable", async () => {
  const { person, base, save, show } = await storeWithDocument();
  const second = await save(EDITED, { title: "Later plan" });
  await person("doc.restore", { version: base });
  expect(await person("doc.restore", { version: base })).toMatchObject({ unchanged: true });
  expect(await show()).toMatchObject({ title: "Plan", body: PLAN });
  expect(origins(await show())).toEqual(["created", "saved", "restored"]);
  expect((await person("doc.show", { document: second.versionId })).body).toBe(EDITED);
});

test("saving the same text records nothing", async () => {
  const { base, save, show } = await storeWithDocument();
  expect(await save(PLAN)).toMatchObject({ versionId: base, unchanged: true });
  const { versionId } = await save(EDITED);
  expect(await save(EDITED)).toMatchObject({ versionId, unchanged: true });
  expect((await show()).versions).toHaveLength(2);
});

test("a save on a moved head is refused, and its text is kept once beside the newer work", async () => {
  const { save, show, person, document } = await storeWithDocument();
  const newer = await save(EDITED);
  expect(await refusal(save("Mine"))).toBe("STALE_BASE");
  expect(await refusal(save("Mine"))).toBe("STALE_BASE");

  const shown = await show();
  expect(shown).toMatchObject({
    versionId: newer.versionId,
    body: EDITED,
    competing: [{ body: "Mine" }],
  });
  expect(shown.versions).toHaveLength(3);
  expect((await person("doc.list")).documents).toMatchObject([{ id: document, headCount: 2 }]);
  const late = shown.competing[0].versionId;
  expect(await save("Mine", { base: late })).toMatchObject({ unchanged: true });
});

test("competing heads are settled by keeping one, or by a text that joins them", async () => {
  for (const [settle, body] of [
    [({ person }, [, mine]) => person("doc.restore", { version: mine }), "Mine"],
    [({ save }, [base, mine]) => save("Both", { base, joins: [mine] }), "Both"],
  ]) {
    const store = await storeWithDocument();
    await store.save(EDITED);
    await refusal(store.save("Mine"));
    const { heads } = await store.show();
    const { versionId } = await settle(store, heads);
    const shown = await store.show();
    expect(shown).toMatchObject({ body, heads: [versionId], competing: [] });
    expect(shown.versions.at(-1)).toMatchObject({ origin: "joined", parents: heads });
  }
});

test("of racing saves one wins, and no text is lost", async () => {
  const { save, show } = await storeWithDocument();
  const texts = ["A", "B", "C", "D"];
  const codes = await Promise.all(texts.map((text) => refusal(save(text))));
  expect(codes.toSorted()).toEqual(["STALE_BASE", "STALE_BASE", "STALE_BASE", "not refused"]);
  const { body, competing } = await show();
  expect(body).toBe(texts[codes.indexOf("not refused")]);
  expect([body, ...competing.map((each) => each.body)].sort()).toEqual(texts);
});

test("an agent cannot change a document except by a proposal", async () => {
  const { agent, document, base } = await storeWithDocument();
  expect(await refusal(agent("doc.save", { document, base, body: "x" }))).toBe("PERSON_REQUIRED");
  expect(await refusal(agent("doc.restore", { version: base }))).toBe("PERSON_REQUIRED");
});

test("a body that is too large or not text, or a foreign base, stores nothing", async () => {
  const { person, save, show } = await storeWithDocument();
  const other = await person("doc.new", { title: "Other" });
  expect(await refusal(save("x".repeat(10 * 2 ** 20 + 1)))).toBe("LIMIT_EXCEEDED");
  expect(await refusal(save("a\0b"))).toBe("INVALID_INPUT");
  expect(await refusal(save("\ud83d"))).toBe("INVALID_INPUT");
  expect(await refusal(save("x", { base: other.versionId }))).toBe("NOT_FOUND");
  expect((await show()).versions).toHaveLength(1);
});

test("the list pages by key, and finds a document by its words", async () => {
  const { person, save } = await storeWithDocument();
  await person("doc.new", { title: "Migration", body: "数据库迁移在周五完成" });
  await save(EDITED);
  const titles = ({ documents }) => documents.map(({ title }) => title);
  const first = await person("doc.list", { limit: 1 });
  expect(titles(first)).toEqual(["Plan"]);
  expect(titles(await person("doc.list", { before: first.next }))).toEqual(["Migration"]);
  expect(titles(await person("doc.list", { text: "迁移" }))).toEqual(["Migration"]);
  expect(titles(await person("doc.list", { text: "ship" }))).toEqual(["Plan"]);
});
