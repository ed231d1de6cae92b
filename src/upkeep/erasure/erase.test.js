import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/folders.js";
import { openReview } from "../../../test/support/review.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { sealBytes, sealTree } from "../../store/ledger/content.ts";
import { sealEvent } from "../../store/ledger/event.ts";

// The search index stores words by what they add to the one before, so look for the end of it.
const SECRET = "zqxjkvbhunterwpfgy";
const filesHolding = ({ place }) =>
  readdirSync(place.store).filter(
    (name) =>
      !name.endsWith("-shm") && readFileSync(join(place.store, name)).includes(SECRET.slice(4)),
  );

test("an erased remark reads as removed, then is in no file, and the store still verifies", async () => {
  const { workspace, agent, person, read, proposal } = await openReview();
  const { commentId: id } = await person("comment", {
    proposal,
    message: `The password is ${SECRET}`,
  });
  await person("comment", { proposal, message: "Another" });
  expect((await person("search", { text: SECRET })).results).toHaveLength(1);
  const body = async () => (await person("event", { id })).content[0];

  expect(await refusal(agent("erase", { id }))).toBe("PERSON_REQUIRED");
  await person("erase", { id, message: "Pasted by mistake" });
  expect(await body()).toMatchObject({ state: "removed", onDisk: true, text: null });
  expect((await read()).comments.map((each) => each.body)).toEqual([
    "[content removed]",
    "Another",
  ]);
  expect((await person("search", { text: SECRET })).results).toEqual([]);
  expect(filesHolding(workspace)).not.toEqual([]);

  expect(await person("compact")).toMatchObject({ dropped: 1, backups: [] });
  expect(filesHolding(workspace)).toEqual([]);
  expect(await body()).toMatchObject({ state: "removed", onDisk: false });
  expect((await person("verify")).problems).toEqual([]);
  await person("rebuild");
  expect(await body()).toMatchObject({ state: "removed" });
});

test("equal remarks, however short, are erased apart", async () => {
  const { person, read, proposal } = await openReview();
  const { commentId } = await person("comment", { proposal, message: "k" });
  await person("comment", { proposal, message: "k" });
  expect(await person("erase", { id: commentId })).toMatchObject({ sharedWith: [], copiedIn: [] });
  expect((await read()).comments.map(({ body }) => body)).toEqual(["[content removed]", "k"]);
});

test("a file takes its quotes with it, names who shares it, and is never stored again", async () => {
  const { workspace, repo, person, revise, read, proposal } = await openReview();
  repo.write({ ".env": `A=1\r\nKEY=${SECRET}\r\n` });
  repo.git("add", ".env");
  const leaked = await revise("first\n");
  const quoting = await person("comment", {
    proposal,
    path: ".env",
    line: 1,
    endLine: 2,
    message: "Oh no",
  });
  await person("comment", { proposal, path: "pay.js", line: 1, message: "Fine" });
  const next = await revise("second\n");

  const wanted = { id: leaked.revisionId, path: ".env" };
  expect(await person("erase.preview", wanted)).toMatchObject({
    sharedWith: [{ id: next.revisionId }],
    copiedIn: [{ id: quoting.commentId }],
  });
  await person("erase", wanted);
  await person("compact");
  await revise("third\n");
  expect(filesHolding(workspace)).toEqual([]);
  expect((await read()).comments.map(({ quote }) => quote)).toEqual(["[content removed]", "first"]);
  expect((await person("diff", { proposal })).patch).toContain("+third");
  expect((await person("verify")).problems).toEqual([]);
});

test("text is erased wherever it stands, and backups that hold it are named", async () => {
  const { workspace, agent, person, revise, proposal } = await openReview();
  const [early, late] = ["early", "late"].map((name) => join(scratchFolder(), name));
  await person("backup", { file: early });
  await revise(`const key = "${SECRET}";\n`, { title: `Use ${SECRET}` });
  await agent("check.report", {
    proposal,
    name: "tests",
    exitCode: 1,
    output: `bad key ${SECRET}`,
  });
  await person("backup", { file: late });

  expect((await person("erase", { text: SECRET })).erased).toHaveLength(3);
  expect((await person("compact")).backups).toEqual([late]);
  expect(filesHolding(workspace)).toEqual([]);
  expect(await refusal(person("erase", { text: SECRET }))).toBe("NOT_FOUND");
});

test("an event that shares only a copy is named too", async () => {
  const { workspace, person } = await openTestStore();
  const [source, copy] = ["Source", "Copy"].map((text) => sealBytes(Buffer.from(text)));
  const payloads = [
    { file: source.ref },
    { file: copy.ref, madeFrom: [source.ref] },
    {},
    { file: copy.ref },
  ];
  const common = { type: "file.seen", subject: "file", actor: "source:disk", source: "disk" };
  const events = payloads.map((payload, n) =>
    sealEvent({ ...common, key: String(n), occurredAt: "2026-03-02T09:00:00Z", payload }),
  );
  const contents = [source, copy];
  await workspace.ledger.append({ events: events.map((event) => ({ event, tags: [] })), contents });
  expect(await person("erase.preview", { id: events[0].id })).toMatchObject({
    erased: [source.ref, copy.ref],
    copiedIn: [{ id: events[1].id }],
    sharedWith: [{ id: events[3].id }],
  });
});

test("a holder is found though it came after an earlier look, or its file list came late", async () => {
  const { workspace, person } = await openTestStore();
  const file = sealBytes(Buffer.from("Source"));
  const list = sealTree([file.ref]);
  const common = { type: "file.seen", subject: "file", actor: "source:disk", source: "disk" };
  const append = async (key, payload, contents) => {
    const event = sealEvent({ ...common, key, occurredAt: "2026-03-02T09:00:00Z", payload });
    await workspace.ledger.append({ events: [{ event, tags: [] }], contents });
    return { id: event.id };
  };
  const named = await append("named", { file: file.ref }, [file]);
  const early = await append("early", { files: list.ref });
  expect((await person("erase.preview", named)).sharedWith).toEqual([]);
  const late = await append("late", { files: list.ref }, [list]);
  expect((await person("erase.preview", named)).sharedWith).toMatchObject([early, late]);
});

test("no status depends on content: a wholly erased proposal keeps its own", async () => {
  const { person, read, proposal, revision } = await openReview();
  await person("comment", { proposal, path: "pay.js", line: 2, message: "Hm" });
  await person("decide", { revision, value: "rejected", message: "No" });
  await person("erase", { id: proposal });
  await person("compact");
  expect(await read()).toMatchObject({ status: "rejected", title: "[content removed]" });
  expect((await person("log")).events).toHaveLength(4);
  expect((await person("verify")).problems).toEqual([]);
});
