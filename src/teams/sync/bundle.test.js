import { randomBytes, sign } from "node:crypto";
import {
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventPath, loosen } from "../../../test/support/bundles.js";
import { storeWithDocument } from "../../../test/support/documents.js";
import { scratchFolder } from "../../../test/support/folders.js";
import { cutOffAt, filesUnder, openFactReview, setHashOf } from "../../../test/support/replicas.js";
import { openReview } from "../../../test/support/review.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { hashOf } from "../../store/ledger/content.ts";
import { keyFromSeed } from "../../store/ledger/did-key.ts";
import { sealEvent } from "../../store/ledger/event.ts";
import { signEvent } from "../../store/ledger/signature.ts";
import { originOf, receive } from "./receive.ts";
import { arrivalStamp } from "./replica.ts";

/** A commented proposal, its bundle, and an empty store to import that into. */
async function exported(open = openFactReview) {
  const from = await open();
  const { commentId } = await from.person("comment", {
    proposal: from.proposal,
    message: "Why four?",
  });
  const folder = join(scratchFolder(), "bundle");
  await from.person("export", { folder });
  const to = await openTestStore();
  const comment = await from.workspace.ledger.findById(commentId);
  return { from, to, folder, comment, take: () => to.person("import", { folder }) };
}

/** The same in format 1, where each event and each content is a file to damage. */
async function exportedLoose() {
  const scene = await exported();
  const { folder, comment } = scene;
  loosen(folder);
  const body = hashOf(comment.payload.body);
  const commentFile = join(folder, eventPath(comment.id));
  return {
    ...scene,
    commentFile,
    bodyFile: join(folder, "content", body.slice(0, 2), body),
    edit: (changes) =>
      writeFileSync(
        commentFile,
        JSON.stringify({ ...JSON.parse(readFileSync(commentFile)), ...changes }),
      ),
  };
}

const codesOf = ({ problems }) => problems.map(({ code }) => code);
const countIn = async (store) => (await store.person("status")).eventCount;

describe("a bundle", () => {
  test("carries a review whole, and importing it again changes nothing", async () => {
    const { from, to, take } = await exported(openReview);
    expect(await take()).toMatchObject({ created: 2, existing: 0, problems: [] });
    expect(await take()).toMatchObject({ created: 0, existing: 2, problems: [] });
    const patchIn = (store) => store.person("diff", { proposal: from.proposal });
    expect(await patchIn(to)).toEqual(await patchIn(from));
    expect(await to.person("verify")).toMatchObject({
      ok: true,
      eventSetHash: await setHashOf(from),
    });
  });

  test("is the same from every replica, byte for byte", async () => {
    const { to, folder, take } = await exported();
    await take();
    const again = scratchFolder();
    await to.person("export", { folder: again });
    expect(filesUnder(again)).toEqual(filesUnder(folder));
  });

  test("of chosen subjects holds what they cite, and nothing else", async () => {
    const from = await storeWithDocument();
    const { proposalId } = await from.propose();
    await from.person("doc.new", { title: "Salaries", body: "Not for them" });
    const [folder, to] = [scratchFolder(), await openTestStore()];
    await from.person("export", { folder, subjects: [proposalId.slice(0, 8)] });
    expect(Object.values(filesUnder(folder)).join()).not.toContain("Not for them");
    await to.person("import", { folder });
    await to.person("decide", { revision: proposalId, value: "accepted" });
    expect((await to.person("doc.show", { document: from.document })).body).toContain("Monday");
  });

  test("is not written among other files, nor while a secret stands", async () => {
    const from = await openReview();
    expect(await refusal(from.person("export", { folder: "." }))).toBe("INVALID_INPUT");
    await from.revise(`const token = "ghp_${randomBytes(18).toString("hex")}";\n`);
    const folder = scratchFolder();
    expect(await refusal(from.person("export", { folder }))).toBe("SECRET_FOUND");
    expect(await refusal(from.person("sync", { remote: folder }))).toBe("SECRET_FOUND");
    expect(filesUnder(folder)).toEqual({});
  });
});

describe("import", () => {
  test("can be cut off at any write, and leaves no event without its content", async () => {
    const { from, folder } = await exported();
    let nth = 0;
    for (let wasCut = true; wasCut; ) {
      const to = await openTestStore();
      wasCut = await cutOffAt(++nth, to, () => to.person("import", { folder }));
      expect((await to.person("verify")).problems).toEqual([]);
      await to.person("import", { folder });
      expect(await to.person("verify")).toMatchObject({
        ok: true,
        eventSetHash: await setHashOf(from),
      });
    }
    expect(nth).toBeGreaterThan(2);
  });

  test("folds the inbox's views as it goes, so that no reader has to", async () => {
    const { to, take } = await exported();
    await take();
    const db = await to.workspace.db.refresh();
    const cursors = () => db.all("SELECT name, position FROM view_cursors ORDER BY name");
    const before = cursors();
    expect((await to.person("inbox")).items).toHaveLength(1);
    expect(cursors()).toEqual(before);
  });

  test("names an untrusted erasure as the cause of what is missing", async () => {
    const { from, to, folder, comment, take } = await exported();
    const { erasureId } = await from.person("erase", { id: comment.id });
    await from.person("export", { folder });
    loosen(folder);
    const file = join(folder, eventPath(erasureId));
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file)), signatures: [] }));
    expect(await take()).toMatchObject({ created: 3, problems: [] });
    expect((await to.person("verify")).problems).toMatchObject([
      {
        code: "CONTENT_MISSING",
        message: expect.stringMatching(/erased by person:.* not trusted/),
      },
    ]);
    const { checks } = await to.person("doctor");
    expect(checks.filter(({ ok }) => !ok)).toMatchObject([{ name: "trust" }]);
  });

  test("stamps the arrival itself, whatever the file says", async () => {
    const { to, folder, comment, edit, take } = await exportedLoose();
    edit({ arrival: null, position: 99 });
    await take();
    expect(await to.workspace.ledger.findById(comment.id)).toMatchObject({
      arrival: arrivalStamp(folder),
      position: 2,
    });
  });

  test.each([
    ["EVENT_ALTERED", { actor: "person:other@example.com" }],
    ["SIGNATURE_INVALID", { occurredAt: "2020-01-01T00:00:00.000Z" }],
    ["SIGNATURE_INVALID", { signatures: ["nonsense"] }],
    ["EVENT_INVALID", { payload: "words" }],
  ])("quarantines an event once for %s, and takes the rest", async (code, changes) => {
    const { to, edit, take } = await exportedLoose();
    edit(changes);
    await take();
    expect(codesOf(await take())).toEqual([code]);
    expect((await to.person("quarantine.list")).records).toMatchObject([{ code }]);
    expect(await to.person("verify")).toMatchObject({ ok: true, eventCount: 1 });
  });

  test.each([
    ["CONTENT_MISSING", (file) => rmSync(file)],
    ["CONTENT_CORRUPT", (file) => writeFileSync(file, "other words")],
  ])("holds an event back for %s until its content is there", async (code, damage) => {
    const { to, bodyFile, take } = await exportedLoose();
    const whole = readFileSync(bodyFile);
    damage(bodyFile);
    expect(codesOf(await take())).toEqual([code]);
    expect(await to.person("verify")).toMatchObject({ ok: true, eventCount: 1 });
    writeFileSync(bodyFile, whole);
    expect(await take()).toMatchObject({ created: 1, problems: [] });
  });

  test("reads an event that an editor saved with a BOM and CRLF", async () => {
    const { commentFile, take } = await exportedLoose();
    const pretty = JSON.stringify(JSON.parse(readFileSync(commentFile)), null, 2);
    writeFileSync(commentFile, `\ufeff${pretty.replaceAll("\n", "\r\n")}`);
    expect(await take()).toMatchObject({ created: 2, problems: [] });
  });

  test.each([
    ["a newer event", "NEWER_FORMAT", ({ edit }) => edit({ format: 2 })],
    [
      "a newer bundle",
      "NEWER_FORMAT",
      ({ folder }) =>
        writeFileSync(join(folder, "bundle.json"), '{"format":"countersign-bundle","version":3}'),
    ],
    ["a huge event", "LIMIT_EXCEEDED", ({ commentFile }) => truncateSync(commentFile, 2 ** 25)],
    ["a linked file", "INVALID_INPUT", ({ bodyFile }) => moveAndLink(bodyFile)],
    ["a linked folder", "INVALID_INPUT", ({ folder }) => moveAndLink(join(folder, "events"))],
  ])("refuses %s, and stores no event", async (_, code, damage) => {
    const scene = await exportedLoose();
    damage(scene);
    expect(await refusal(scene.take())).toBe(code);
    expect(await countIn(scene.to)).toBe(0);
  });
});

function moveAndLink(path) {
  const outside = join(scratchFolder(), "outside");
  renameSync(path, outside);
  symlinkSync(outside, path);
}

describe("events from elsewhere", () => {
  const unsigned = (draft) => ({ ...sealEvent(draft), signatures: [] });
  const take = (store, ...events) => receive(store, originOf("a test", events));

  test("must fit their type, if it is a known one", async () => {
    const { to, comment } = await exported();
    const odd = { ...comment, payload: { body: 7 } };
    const result = await take(to, unsigned(odd), unsigned({ ...odd, type: "weather.seen" }));
    expect([result.created, codesOf(result)]).toEqual([1, ["EVENT_INVALID"]]);
  });

  test("are both kept, and flagged, when two facts share a key", async () => {
    const { from, comment } = await exported();
    const rival = unsigned({ ...comment, actor: "agent:other" });
    expect((await take(from, rival)).conflicts).toEqual([{ eventId: rival.id, with: comment.id }]);
    expect((await from.read()).comments).toHaveLength(2);
  });

  test("add their signatures to the copy which came first", async () => {
    const { from, comment } = await exported();
    const { did, privateKey } = keyFromSeed(Buffer.alloc(32, 1));
    const key = { did, sign: async (message) => sign(null, message, privateKey) };
    const later = { ...comment, occurredAt: "2030-01-01T00:00:00.000Z" };
    for (const copy of [later, comment])
      await take(from, { ...copy, signatures: [await signEvent(copy, key)] });
    expect((await from.workspace.ledger.findById(comment.id)).signatures).toHaveLength(3);
    expect((await from.person("verify")).problems).toEqual([]);
  });

  test("count once a trusted signature follows", async () => {
    const { from, to, take: importAll } = await exported();
    await importAll();
    const { decisionId } = await from.person("decide", {
      revision: from.revision,
      value: "accepted",
    });
    const decision = await from.workspace.ledger.findById(decisionId);
    const status = async () => (await to.person("proposal", { id: from.proposal })).status;
    await take(to, { ...decision, signatures: [] });
    expect(await status()).toBe("open");
    await take(to, decision);
    expect(await status()).toBe("accepted");
  });

  test("may bring a comment before its proposal", async () => {
    const { from, to, folder, take: importAll } = await exportedLoose();
    rmSync(join(folder, eventPath(from.revision)));
    expect(await importAll()).toMatchObject({ created: 1, problems: [] });
    expect((await to.person("inbox")).items).toEqual([]);
    await from.person("export", { folder });
    await importAll();
    expect((await to.person("proposal", { id: from.proposal })).comments).toMatchObject([
      { body: "Why four?" },
    ]);
  });
});
