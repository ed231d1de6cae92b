import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { describe, expect, test } from "vitest";
import { eventPath, loosen, packsIn } from "../../../test/support/bundles.js";
import { scratchFolder } from "../../../test/support/folders.js";
import { filesUnder, openFactReview, setHashOf } from "../../../test/support/replicas.js";
import { openTestStore } from "../../../test/support/store.js";
import { folderFiles } from "../../base/folder-files.ts";
import { sealText } from "../../store/ledger/content.ts";
import { sealEvent } from "../../store/ledger/event.ts";
import { openBundle, requireBundle } from "./bundle.ts";
import { copyOf } from "./copy.ts";
import { openFolder } from "./folder.ts";
import { LEDGER_REF } from "./mirror.ts";
import { digestOf, encodePack, packOf } from "./pack.ts";
import { storeReplica } from "./receive.ts";
import { transfer } from "./transfer.ts";

const FROZEN = join(import.meta.dirname, "../../../test/fixtures/stores/0.1.0/remote.bundle");
const gitIn = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8" }).trim();
const sync = (store, remote, more) => store.person("sync", { remote, ...more });

/** Appends an event for each text. */
async function note({ workspace }, ...texts) {
  const contents = texts.map((text) => sealText(text, text));
  const events = contents.map(({ ref }, n) => {
    const origin = { source: "test", key: ref, occurredAt: new Date(n * 1000).toISOString() };
    const fact = { type: "note.taken", subject: "notes", actor: "agent:a", payload: { body: ref } };
    return { event: sealEvent({ ...fact, ...origin }), tags: [] };
  });
  await workspace.ledger.append({ events, contents });
  return events.map(({ event }) => event);
}

async function shared() {
  const [one, folder] = [await openFactReview(), scratchFolder()];
  await sync(one, folder);
  return { one, folder };
}

async function imported(folder) {
  const store = await openTestStore();
  expect((await store.person("import", { folder })).problems).toEqual([]);
  return store;
}

describe("packs", () => {
  test("stay as they are when a sync adds a small one, or an erasure rewrites another", async () => {
    const [one, folder] = [await openTestStore(), scratchFolder()];
    const texts = ["first", "second", "third"].map((word) => `${word} `.repeat(100_000));
    const [, second] = await note(one, ...texts);
    await sync(one, folder);
    const [content, events] = [packsIn(folder, "content"), packsIn(folder, "events")];
    expect([content.length, events.length]).toEqual([3, 1]);

    await note(one, "Short");
    await sync(one, folder);
    for (const [kind, before] of Object.entries({ content, events })) {
      expect(packsIn(folder, kind).slice(0, -1)).toEqual(before);
      expect(statSync(packsIn(folder, kind).at(-1)).size).toBeLessThan(1_000);
    }

    await one.person("erase", { id: second.id });
    await sync(one, folder);
    expect(content.filter((pack) => !packsIn(folder, "content").includes(pack))).toHaveLength(1);
    expect(packsIn(folder, "events")).toContain(events[0]);
    expect(Object.values(filesUnder(folder)).join()).not.toContain("second");
  });

  test("are joined after many small syncs, and a reader keeps its place", async () => {
    const [one, two, folder] = [await openTestStore(), await openTestStore(), scratchFolder()];
    const written = [];
    for (let n = 0; n < 40; n++) {
      written.push(...(await note(one, `Note ${n}`)));
      await sync(one, folder);
      if (n === 2) await sync(two, folder);
    }
    for (const kind of ["events", "content"]) expect(packsIn(folder, kind).length).toBeLessThan(16);
    expect(await sync(two, folder)).toMatchObject({ received: 37, sent: 0, problems: [] });
    const ids = (await two.workspace.ledger.log.read(0, 100)).map(({ id }) => id);
    expect(ids).toEqual(written.map(({ id }) => id));
    expect(await sync(two, folder)).toMatchObject({ received: 0, existing: 0 });
  });

  test("of two writers that see neither the other's writes nor its joins lose nothing", async () => {
    const [one, two, folder] = [await openTestStore(), await openTestStore(), scratchFolder()];
    for (let n = 0; n < 15; n++) {
      await note(one, `Note ${n}`);
      await sync(one, folder);
    }
    const writers = [];
    for (const [n, store] of [one, two].entries()) {
      await note(store, `Last of ${n}`);
      const to = await openFolder({}, folder, "write");
      await transfer(store, { from: storeReplica(store.workspace, "a test"), to });
      writers.push(to);
    }
    const reader = await openFolder({}, folder, "read");
    await Promise.all(writers.map((writer) => writer.publish()));
    await expect(reader.read().next()).rejects.toMatchObject({ code: "REMOTE_MOVED" });
    expect(await (await imported(folder)).person("verify")).toMatchObject({
      ok: true,
      eventCount: 17,
    });
  });

  test("do without an index that is lost or damaged", async () => {
    const { one, folder } = await shared();
    const indexOf = (kind) => packsIn(folder, kind)[0].replace(/pack$/, "index");
    rmSync(indexOf("events"));
    writeFileSync(indexOf("content"), readFileSync(indexOf("content")).subarray(0, -4));
    expect(await setHashOf(await imported(folder))).toBe(await setHashOf(one));
  });

  const QUICK = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };
  const named = (pack, bytes) =>
    writeFileSync(join(dirname(pack), `00000009-${digestOf(bytes)}.pack`), bytes);
  const holding = (plain) => (pack) => named(pack, brotliCompressSync(plain, QUICK));
  const HEADER = '{"eventFormat":1,"replaces":[]}\n';

  test.each([
    ["does not match the hash", (pack) => writeFileSync(pack, readFileSync(pack).subarray(1))],
    ["unpacks to more than 11 MB", (pack) => holding(Buffer.alloc(2 ** 25))(pack)],
    ["does not unpack", (pack) => named(pack, Buffer.from("Not compressed at all"))],
    ["is not a well-formed pack", holding(`${HEADER}${"a".repeat(64)} 99\nShort`)],
    ["is not a well-formed pack", holding(`${HEADER}No line end`)],
    ["is not a well-formed pack", holding(HEADER + `${"a".repeat(64)} 0\n`.repeat(4_001))],
    ["has event format 2", holding('{"eventFormat":2,"replaces":[]}\n')],
  ])("are refused by name: one that %s", async (fault, damage) => {
    const [{ folder }, two] = [await shared(), await openTestStore()];
    damage(packsIn(folder, "events")[0]);
    await expect(two.person("import", { folder })).rejects.toMatchObject({
      code: fault.includes("format") ? "NEWER_FORMAT" : "PACK_DAMAGED",
      message: expect.stringMatching(`packs/events/.*\\.pack in .* ${fault}`),
    });
    expect((await two.person("status")).eventCount).toBe(0);
  });

  test("that were deleted are sent again", async () => {
    const { one, folder } = await shared();
    for (const kind of ["events", "content"]) {
      rmSync(packsIn(folder, kind)[0]);
      await sync(one, folder, { full: kind === "content" });
      expect(await setHashOf(await imported(folder))).toBe(await setHashOf(one));
    }
  });

  test("may hold an altered event, which is quarantined, and a signature that came later", async () => {
    const [{ one, folder }, two] = [await shared(), await openTestStore()];
    const event = await one.workspace.ledger.findById(one.revision);
    const copies = [{ ...event, signatures: [] }, { ...event, actor: "agent:other" }, event].map(
      (each) => ({ key: event.id, bytes: Buffer.from(copyOf(each).text) }),
    );
    const [pack] = packsIn(folder, "events");
    rmSync(pack);
    named(pack, encodePack(packOf(copies)));
    expect(await two.person("import", { folder })).toMatchObject({
      created: 1,
      problems: [{ code: "EVENT_ALTERED" }],
    });
    expect((await two.person("quarantine.list")).records).toHaveLength(1);
    expect((await two.workspace.ledger.findById(event.id)).signatures).toEqual(event.signatures);
  });
});

describe("a bundle of format 1", () => {
  function frozenRemote() {
    const remote = scratchFolder();
    gitIn(remote, "clone", "--quiet", "--mirror", FROZEN, ".");
    return remote;
  }

  test("in a git remote is left alone by a pull, and packed whole by a sync", async () => {
    const [one, two, remote] = [await openTestStore(), await openTestStore(), frozenRemote()];
    const tip = () => gitIn(remote, "rev-parse", LEDGER_REF);
    const names = (...args) => gitIn(remote, "ls-tree", "--name-only", ...args).split("\n");
    const [before, events] = [tip(), names("-r", LEDGER_REF, "events")];
    expect((await sync(one, remote, { pull: true })).received).toBe(events.length);
    expect(tip()).toBe(before);

    expect(await sync(await openTestStore(), remote)).toMatchObject({
      received: events.length,
      sent: 0,
      problems: [],
    });
    expect(names(LEDGER_REF).filter((name) => name !== "purged")).toEqual([
      ".gitattributes",
      "bundle.json",
      "packs",
    ]);
    expect(gitIn(remote, "show", `${LEDGER_REF}:bundle.json`)).toContain('"version":2');
    expect(await sync(two, remote)).toMatchObject({ received: events.length, problems: [] });
    // Both lack what was erased, by a key that neither trusts.
    expect(await two.person("verify")).toEqual(await one.person("verify"));
  });

  test("in a folder loses nothing, whichever file its migration stops at", async () => {
    const { one, folder: original } = await shared();
    loosen(original);
    const full = new Error("The disk is full");
    let steps = 0;
    for (let wasCut = true; wasCut; steps++) {
      const folder = scratchFolder();
      cpSync(original, folder, { recursive: true });
      const files = folderFiles(folder);
      let left = steps;
      const failing = (change) => async (all) => {
        for (const each of all) await (left-- > 0 ? change([each]) : Promise.reject(full));
      };
      const cut = { ...files, write: failing(files.write), remove: failing(files.remove) };
      const bundle = await openBundle({}, cut, folder);
      await bundle.migrate(1).catch((error) => expect(error).toBe(full));
      wasCut = left < 0;

      // The first release must never take a bundle for its own once it cannot read all of it.
      if ((await requireBundle(files, folder)) === 1)
        expect(filesUnder(folder)).toEqual(filesUnder(original));
      expect(await setHashOf(await imported(folder))).toBe(await setHashOf(one));
      expect(await one.person("export", { folder })).toMatchObject({ created: 0, problems: [] });
      expect(readdirSync(folder).sort()).toEqual([".gitattributes", "bundle.json", "packs"]);
    }
    expect(steps).toBeGreaterThan(8);
  });

  test("may gain a file from an older writer after it was packed", async () => {
    const [{ one, folder }, late, two] = [await shared(), scratchFolder(), await openTestStore()];
    await sync(two, folder);
    const [{ id }] = await note(one, "Written late");
    await one.person("export", { folder: late });
    loosen(late);
    for (const path of [eventPath(id), "content"])
      cpSync(join(late, path), join(folder, path), { recursive: true });
    expect(await sync(two, folder)).toMatchObject({ received: 1, problems: [] });
    expect(readdirSync(folder)).not.toContain("events");
    expect(await setHashOf(await imported(folder))).toBe(await setHashOf(one));
  });
});
