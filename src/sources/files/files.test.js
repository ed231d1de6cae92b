import { mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/folders.js";
import { storeWith, testConformance, until } from "../../../test/support/sources.js";
import { selectEvents } from "../../store/views/events.ts";
import files from "./module.ts";

function folderWith(contents) {
  const place = join(scratchFolder(), "notes");
  const write = (more) => {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(join(place, path)), { recursive: true });
      writeFileSync(join(place, path), content);
    }
  };
  write(contents);
  const move = (from, to) => renameSync(join(place, from), join(place, to));
  return {
    place,
    write,
    move,
    remove: (path = "") => rmSync(join(place, path), { recursive: true }),
  };
}

async function following(contents) {
  const folder = folderWith(contents);
  const store = await storeWith({ module: "files", place: folder.place });
  const summaries = async () => (await store.events()).map(({ summary }) => summary);
  const versions = async () =>
    selectEvents(
      await store.workspace.db.refresh(),
      "WHERE type = 'file.observed' ORDER BY position",
    );
  return { ...folder, ...store, summaries, versions };
}

describe("conformance", () =>
  testConformance(files, () => {
    const { place, write, remove } = folderWith({ "a.md": "One" });
    return { place, change: () => write({ "a.md": "Two" }), cut: remove };
  }));

test("a file keeps one line of versions through edits, a rename, a deletion and its return", async () => {
  const it = await following({ "plan.md": "\ufeffOne\r\n" });
  for (const step of [
    () => it.write({ "plan.md": "Two" }),
    () => it.write({ "plan.md": "\ufeffOne\r\n" }),
    () => it.move("plan.md", "größe «2».md"),
    () => it.remove("größe «2».md"),
  ]) {
    await it.pull();
    step();
  }
  await it.pull();
  it.write({ "plan.md": "Another file" });
  await it.pull();
  it.remove("plan.md");
  await it.pull();
  it.write({ "plan.md": "Another file" });
  await it.pull();
  expect(await it.summaries()).toEqual([
    "plan.md was added",
    "plan.md was changed",
    "plan.md was changed",
    "plan.md was renamed to größe «2».md",
    "größe «2».md was deleted",
    "plan.md was added",
    "plan.md was deleted",
    "plan.md was added",
  ]);
  const versions = await it.versions();
  const followed = versions.map(({ payload }) =>
    versions.findIndex(({ id }) => id === payload.follows[0]),
  );
  expect(followed).toEqual([-1, 0, 1, 2, 3, -1, 5, 6]);
  expect(String(await it.workspace.ledger.bytes(versions[0].payload.body))).toBe("\ufeffOne\r\n");

  const head = await it.workspace.ledger.log.head();
  await it.pull();
  expect(await it.workspace.ledger.log.head()).toBe(head);
});

test("it honours ignore files, passes over what is not text, and writes nothing there", async () => {
  const it = await following({
    ".gitignore": "\ufeffprivate/\r\n*.txt\r\n",
    "private/pay.md": "No",
    "a.txt": "No",
    "team/.ignore": "!b.txt\rdraft.md\r",
    "team/b.txt": "Yes",
    "team/draft.md": "No",
    "team/.#lock.md": "No",
    "EMPTY.MD": "",
    "image.md": Buffer.from([0xff, 0]),
    "code.js": "No",
  });
  symlinkSync(folderWith({ "outside.md": "No" }).place, join(it.place, "link"), "junction");
  const before = readdirSync(it.place, { recursive: true });
  await it.pull();
  expect(await it.summaries()).toEqual(["EMPTY.MD was added", "team/b.txt was added"]);
  expect(readdirSync(it.place, { recursive: true })).toEqual(before);
});

test("a folder that has gone fails the pull, and deletes nothing", async () => {
  const it = await following({ "a.md": "One" });
  await it.pull();
  it.remove();
  expect((await it.pull()).error.code).toBe("NOT_FOUND");
  expect(await it.summaries()).toEqual(["a.md was added"]);
});

test("while it watches, an editor's atomic save is one change", async () => {
  const it = await following({ "a.md": "One" });
  await it.watch();
  await until(async () => expect(await it.summaries()).toHaveLength(1));
  it.write({ "a.md.tmp": "Two" });
  it.move("a.md", "a.md~");
  it.move("a.md.tmp", "a.md");
  await until(async () =>
    expect(await it.summaries()).toEqual(["a.md was added", "a.md was changed"]),
  );
});

test("two copies of a folder share their triggers, and neither deletes what only the other has", async () => {
  const it = await following({ "a.md": "One", "mine.md": "Mine" });
  await it.pull();
  const { place } = folderWith({ "a.md": "One" });
  await it.person("source.add", { module: "files", place, name: "theirs" });
  await it.agent("source.pull");
  expect(await it.summaries()).toEqual(["a.md was added", "mine.md was added"]);
});
