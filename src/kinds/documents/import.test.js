import {
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/folders.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { observeFile } from "./observe.ts";

async function storeWithFile(bytes, path = "my plan.md") {
  const store = await openTestStore();
  const file = join(store.cwd, path);
  writeFileSync(file, bytes);
  const load = (actor = store.person) => actor("doc.import", { path });
  return { ...store, file, load, write: (text) => writeFileSync(file, text) };
}

test.each([
  ["a BOM and CRLF", "\uFEFF# Launch\r\n\r\nOn Friday\r\n", "Launch"],
  ["mixed endings and no last one", "a\r\nb\nc\rFriday", "my plan"],
  ["padded front matter and CR endings", "--- \rtitle: Q4 \r--- \rFriday", "Q4"],
  ["commented front matter", "---\n# why\ntitle:   'Q3'  \nb: 01\n---\nFriday\n", "Q3"],
  ["a quoted title", "---\ntitle: 'It''s a plan' # draft\n---\nFriday\n", "It's a plan"],
  ["a folded title", "---\nTitle: >\n  Plan\n  1.10\nb: [\n---\nFriday\n", "Plan 1.10"],
  ["a title with a colon", "---\ntitle: Q3: the plan\n---\n# Q3\nFriday\n", "Q3"],
  [
    "invalid front matter",
    "---\r\na: [1,\r\n\tb: : x\r\n---\r\n\r\n## Dates\r\nFriday\r\n",
    "Dates",
  ],
])("with %s, a one-word edit changes that word alone", async (_, text, title) => {
  const { person, agent, load, file } = await storeWithFile(text);
  const before = statSync(file).mtimeMs;
  const { documentId: document, versionId: base, ...imported } = await load();
  expect(imported).toMatchObject({ title, path: "my plan.md" });
  const { body } = await person("doc.show", { document });
  const { revisionId } = await agent("doc.propose", {
    document,
    base,
    body: body.replace("Friday", "Monday"),
  });
  await person("decide", { revision: revisionId, value: "accepted" });
  expect([readFileSync(file, "utf8"), statSync(file).mtimeMs]).toEqual([text, before]);

  await person("doc.export", { document });
  expect(readFileSync(file)).toEqual(Buffer.from(text.replace("Friday", "Monday")));
});

test.each([
  ["logo.png", Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0])],
  ["latin.md", Buffer.from("größe", "latin1")],
  ["wide.md", Buffer.from("\uFEFFwide", "utf16le")],
])("%s is refused by name, and nothing is stored", async (name, bytes) => {
  const { load, person } = await storeWithFile(bytes, name);
  await expect(load()).rejects.toMatchObject({
    code: "INVALID_INPUT",
    message: expect.stringContaining(name),
  });
  expect((await person("log")).events).toEqual([]);
});

test("a missing file and a folder are named as such", async () => {
  const { person } = await openTestStore();
  await expect(person("doc.import", { path: "no.md" })).rejects.toThrow("There is no file no.md.");
  await expect(person("doc.import", { path: "." })).rejects.toThrow(". is a folder.");
});

test("importing again follows the file, also back to an earlier text", async () => {
  const { load, write, person } = await storeWithFile("A");
  const first = await load();
  expect(await load()).toEqual({ ...first, unchanged: true });
  for (const text of ["B", "A"]) {
    write(text);
    expect(await load()).toMatchObject({ documentId: first.documentId, unchanged: false });
  }
  const shown = await person("doc.show", { document: first.documentId });
  expect(shown).toMatchObject({ body: "A", competing: [], sources: [{ id: first.observationId }] });
  expect(shown.versions).toHaveLength(3);
});

test("when the file and its working copy both change, neither overwrites the other", async () => {
  const { load, write, person, file } = await storeWithFile("A");
  const { documentId: document, versionId: base } = await load();
  await person("doc.save", { document, base, body: "In the workbench" });
  expect((await load()).unchanged).toBe(true);
  write("On disk");
  expect(await refusal(person("doc.export", { document }))).toBe("WOULD_OVERWRITE");
  expect(readFileSync(file, "utf8")).toBe("On disk");
  const { heads } = await load();
  expect(await refusal(person("doc.export", { document }))).toBe("COMPETING_HEADS");
  await person("doc.export", { document: heads[0], path: "copy.md" });
  expect(await person("doc.show", { document })).toMatchObject({
    body: "In the workbench",
    competing: [{ body: "On disk" }],
  });
});

test("an edit to an exported file continues from the exported version", async () => {
  const { load, write, person } = await storeWithFile("A");
  const { documentId: document, versionId: base } = await load();
  await person("doc.save", { document, base, body: "B" });
  await person("doc.export", { document });
  write("C");
  expect((await load()).heads).toHaveLength(1);
});

test("an agent's import of a changed file waits for a person", async () => {
  const { load, write, person, agent } = await storeWithFile("A");
  const { documentId: document } = await load(agent);
  write("B");
  const { proposalId } = await load(agent);
  expect((await person("doc.show", { document })).body).toBe("A");
  await person("decide", { revision: proposalId, value: "accepted" });
  expect((await person("doc.show", { document })).body).toBe("B");
});

test("a file outside the project is written only when it is named", async () => {
  const { person } = await openTestStore();
  const path = join(scratchFolder(), "notes.md");
  writeFileSync(path, "A");
  const { documentId: document, versionId: base } = await person("doc.import", { path });
  await person("doc.save", { document, base, body: "B" });
  expect(await refusal(person("doc.export", { document }))).toBe("INVALID_INPUT");
  await person("doc.export", { document, path });
  expect(readFileSync(path, "utf8")).toBe("B");
});

test("a folder that has become a link leads no export out of the project", async () => {
  const { cwd, person } = await openTestStore();
  const [folder, outside] = [join(cwd, "notes"), scratchFolder()];
  mkdirSync(folder);
  writeFileSync(join(folder, "a.md"), "A");
  const { documentId: document } = await person("doc.import", { path: "notes/a.md" });
  rmSync(folder, { recursive: true });
  symlinkSync(outside, folder, "junction");
  expect(await refusal(person("doc.export", { document }))).toBe("INVALID_INPUT");
  expect(readdirSync(outside)).toEqual([]);
});

test("two ledgers that see the same file record the same event", async () => {
  const file = { source: "notes", identity: "42", path: "a.md", bytes: Buffer.from("A") };
  const see = async (modifiedAt) =>
    (await observeFile((await openTestStore()).workspace, { ...file, modifiedAt })).observation.id;
  expect(await see(new Date(0))).toBe(await see(new Date()));
});

test("an agent's rejected text is replaced by an export, and no import makes it the head", async () => {
  const { load, write, person, agent, file } = await storeWithFile("A");
  const { documentId: document } = await load();
  const state = async () => (await person("doc.file", { document })).state;
  write("B");
  expect(await state()).toBe("changed");
  const { proposalId } = await load(agent);
  expect(await state()).toBe("proposed");
  expect(await refusal(person("doc.export", { document }))).toBe("WOULD_OVERWRITE");
  expect(await load()).toMatchObject({ proposalId, status: "open", unchanged: true });

  await person("decide", { revision: proposalId, value: "rejected", message: "No" });
  expect(await load()).toMatchObject({ proposalId, status: "rejected", unchanged: true });
  expect([(await person("doc.show", { document })).body, await state()]).toEqual(["A", "behind"]);
  await person("doc.export", { document });
  expect([readFileSync(file, "utf8"), await state()]).toEqual(["A", "current"]);
});

test("an agent's further imports revise its proposal, whether it waits or was sent back", async () => {
  const { load, write, person, agent } = await storeWithFile("A");
  await load();
  write("B");
  const { proposalId } = await load(agent);
  await person("decide", { revision: proposalId, value: "needs_changes", message: "More" });
  for (const text of ["C", "D"]) {
    write(text);
    expect(await load(agent)).toMatchObject({ proposalId, status: "open", unchanged: false });
  }
});
