import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../../../../test/support/folders.js";
import { bundleSource } from "../../../../test/support/source.js";
import { straightAt } from "../../../../test/support/sqlite-engine.js";
import { sha256 } from "../../../base/hash.ts";
import { limits } from "../../../base/limits.ts";
import { Database } from "../../../base/sqlite/database.ts";
import { childFor } from "../../log/conformance/child.ts";
import { extentOf, idsOf, readAll } from "../../log/conformance/inspect.ts";
import { batchOf, content, entry, fullBatch, times } from "../../log/conformance/samples.ts";
import { openSqliteLog } from "./log.ts";

const hasModes = process.platform !== "win32";
const fileIn = (folder) => join(folder, "ledger.sqlite");
const outcomesOf = async (writes) =>
  (await Promise.allSettled(writes)).map(({ reason }) => reason?.code ?? reason?.name ?? "stored");

async function openLog(folder = scratchFolder()) {
  const log = await openSqliteLog(folder);
  onTestFinished(() => log.close());
  return log;
}

/** A store in one file that no connection holds, not even one that awaits collection. */
async function closedStore(batch = batchOf(entry("old"))) {
  const [original, folder] = [scratchFolder(), scratchFolder()];
  await (await openLog(original)).append(batch);
  cpSync(original, folder, { recursive: true });
  straightAt(folder, (db) => db.exec("PRAGMA wal_checkpoint"));
  return folder;
}

/** Runs `script` in a process that then ends by itself. Returns the lines that it printed. */
async function inProcess(script, ...args) {
  const module = `const { openSqliteLog } = await import(process.argv[1]);
    const folders = process.argv.slice(2); ${script}`;
  const flags = [
    "--input-type=module",
    "--eval",
    module,
    await bundleSource("src/store/engines/sqlite/log.ts"),
  ];
  return execFileSync(process.execPath, [...flags, ...args], { encoding: "utf8" })
    .trim()
    .split("\n");
}

/** The engine's own connection, for settings that no other connection can see. */
async function openWithConnection() {
  const open = vi.spyOn(Database, "open");
  return { log: await openLog(), db: await open.mock.results[0].value };
}

afterEach(() => vi.restoreAllMocks());

describe("writers in one process", () => {
  test("share one commit, even when one of them is refused", async () => {
    const log = await openLog();
    await log.append(batchOf(entry("taken")));
    const transaction = vi.spyOn(Database.prototype, "transaction");
    const entries = times(64, (n) => entry(n === 30 ? "taken" : `write ${n}`, { body: "new" }));
    const outcomes = await outcomesOf(entries.map((it) => log.append(batchOf(it))));
    expect(outcomes).toEqual(times(64, (n) => (n === 30 ? "KEY_CONFLICT" : "stored")));
    expect(transaction).toHaveBeenCalledOnce();
    expect(idsOf(await readAll(log)).slice(1)).toEqual(idsOf(entries.toSpliced(30, 1)));
  });

  test("are spared when a neighbour fails halfway through its batch", async () => {
    const log = await openLog();
    const batches = times(3, (n) => fullBatch(`batch ${n}`, 3));
    batches[1].entries[2].id = null;
    const outcomes = await outcomesOf(batches.map((batch) => log.append(batch)));
    expect(outcomes).toEqual(["stored", "ERR_SQLITE_ERROR", "stored"]);
    const extents = await Promise.all(batches.map((batch) => extentOf(log, batch)));
    expect(extents).toEqual(["all", "nothing", "all"]);
  });
});

describe("a new store", () => {
  test("is created once, however many processes start at the same moment", async () => {
    const moduleUrl = await bundleSource("test/support/sqlite-logs.js");
    const folder = join(scratchFolder(), "not", "there", "yet");
    const children = times(10, () => childFor(moduleUrl));
    onTestFinished(() => Promise.all(children.map((child) => child.kill())));
    await Promise.all(
      children.map(async (child, n) => {
        await child.open(folder);
        await child.append(batchOf(entry(`process ${n}`)));
      }),
    );
    expect(await readAll(await openLog(folder))).toHaveLength(10);
  });

  test("syncs its write-ahead log in full on every commit", async () => {
    const { db } = await openWithConnection();
    const setting = (name) => db.get(`PRAGMA ${name}`)[name];
    expect(["journal_mode", "synchronous", "fullfsync"].map(setting)).toEqual(["wal", 2, 1]);
  });

  test.runIf(hasModes)("is private to its user", async () => {
    const folder = join(scratchFolder(), "store");
    await (await openLog(folder)).append(batchOf(entry("private")));
    const modeOf = (name) => [name, statSync(join(folder, name)).mode & 0o777];
    expect(Object.fromEntries([".", ...readdirSync(folder)].map(modeOf))).toEqual({
      ".": 0o700,
      "ledger.sqlite": 0o600,
      "ledger.sqlite-shm": 0o600,
      "ledger.sqlite-wal": 0o600,
    });
  });

  test("may stand in a folder of any name", async () => {
    const folder = join(scratchFolder(), "größe 100% #1 'a'");
    await (await openLog(folder)).append(batchOf(entry("first")));
    expect(straightAt(folder, (db) => db.prepare("SELECT id FROM entries").all())).toHaveLength(1);
  });
});

describe("a template", () => {
  const comment = (n) =>
    entry(`${n}`, { body: `{"actor":"agent:scribe","on":"${sha256(`${n}`)}"}` });
  const templatesIn = (folder) =>
    straightAt(folder, (db) => db.prepare("SELECT text FROM templates").all());

  test("is stored once, and can be changed no more than an entry", async () => {
    const folder = await closedStore({ entries: times(20, comment) });
    await (await openLog(folder)).append(batchOf(comment(20)));
    expect(templatesIn(folder)).toHaveLength(1);
    for (const sql of [
      "UPDATE templates SET text = ''",
      "DELETE FROM templates",
      "REPLACE INTO templates VALUES (1, 0, '')",
    ]) {
      expect(() => straightAt(folder, (db) => db.exec(sql))).toThrow("append-only");
    }
  });

  test("that is damaged harms no later entry", async () => {
    const folder = await closedStore(batchOf(comment(1)));
    straightAt(folder, (db) =>
      db.exec("DROP TRIGGER templates_no_update; UPDATE templates SET text = upper(text)"),
    );
    const log = await openLog(folder);
    await log.append(batchOf(comment(2)));
    expect((await log.findById(comment(2).id)).body).toBe(comment(2).body);
  });
});

test("no lookup reads a whole table", async () => {
  const { log, db } = await openWithConnection();
  const spies = ["get", "all", "run"].map((method) => vi.spyOn(db, method));
  const batch = { ...fullBatch("looked up", 1), guard: { tags: ["other"], after: 0 } };
  const [[{ id, key }], [{ hash }]] = [batch.entries, batch.contents];
  await log.append(batch);
  await Promise.all([log.findById(id), log.findByKey(key), log.getContent(hash), log.read(0, 1)]);
  await log.dropContent([hash]);
  const steps = spies
    .flatMap((spy) => spy.mock.calls)
    .flatMap(([sql, ...values]) => db.all(`EXPLAIN QUERY PLAN ${sql}`, ...values))
    .map(({ detail }) => detail);
  expect(steps.join()).toMatch(/entries_by_id/);
  expect(steps.filter((step) => step.startsWith("SCAN"))).toEqual([]);
});

describe("a newer database", () => {
  const upgrade = "PRAGMA user_version = 3";
  const upgraded = (sql) => async () => {
    const folder = await closedStore();
    straightAt(folder, (db) => db.exec(sql));
    return folder;
  };
  const states = {
    "that was closed": upgraded(upgrade),
    "in another journal mode": upgraded(`${upgrade}; PRAGMA journal_mode = DELETE`),
    "whose writer crashed": async () => {
      const [folder, snapshot] = [await closedStore(), scratchFolder()];
      straightAt(folder, (db) => {
        db.exec(upgrade);
        cpSync(folder, snapshot, { recursive: true });
      });
      return snapshot;
    },
  };
  // SQLite's shared-memory index and an empty WAL hold no data.
  const bytesIn = (folder) =>
    readdirSync(folder)
      .filter((name) => !name.endsWith("-shm") && statSync(join(folder, name)).size > 0)
      .map((name) => [name, sha256(readFileSync(join(folder, name)))]);

  test.for(Object.keys(states))(
    "%s can be read, refuses writes and keeps every byte",
    async (state) => {
      const folder = await states[state]();
      const before = bytesIn(folder);
      const head = await inProcess(
        `const log = await openSqliteLog(folders[0]);
         console.log(String(await log.head()));
         await log.close();`,
        folder,
      );
      expect(head).toEqual(["1"]);
      const log = await openLog(folder);
      expect(idsOf(await readAll(log))).toEqual([entry("old").id]);
      const writes = [
        log.append(batchOf(entry("new"))),
        log.putContent([content("new")]),
        log.dropContent([content("old").hash]),
        log.acquireLease("pull", "worker", 1_000),
        log.releaseLease({ name: "pull", holder: "worker", fence: 1 }),
      ];
      expect(await outcomesOf(writes)).toEqual(writes.map(() => "NEWER_FORMAT"));
      await log.close();
      expect(bytesIn(folder)).toEqual(before);
    },
  );

  test("is noticed by a log that was open before the upgrade", async () => {
    const folder = scratchFolder();
    const log = await openLog(folder);
    await log.append(batchOf(entry("before")));
    straightAt(folder, (db) => db.exec(upgrade));
    await expect(log.append(batchOf(entry("after")))).rejects.toThrow(/format 3.*knows format 2/);
  });

  test("is named as the cause when its tables cannot be read", async () => {
    const log = await openLog(await upgraded(`${upgrade}; ALTER TABLE entries RENAME TO facts`)());
    await expect(log.head()).rejects.toMatchObject({ code: "NEWER_FORMAT" });
  });
});

describe("a clear error comes from", () => {
  const unwritable = { code: "STORE_READ_ONLY", hint: expect.stringContaining("--store") };

  test("a file where the folder should be", async () => {
    const file = join(scratchFolder(), "notes.txt");
    writeFileSync(file, "notes");
    await expect(openSqliteLog(file)).rejects.toMatchObject(unwritable);
    await expect(openSqliteLog(join(file, "store"))).rejects.toMatchObject(unwritable);
  });

  test.runIf(hasModes)("a folder that may not be written, with or without a store", async () => {
    const folders = [scratchFolder(), await closedStore()];
    for (const folder of folders) chmodSync(folder, 0o500);
    onTestFinished(() => folders.forEach((folder) => chmodSync(folder, 0o700)));
    // Root may write anywhere, so under root the child gives up that right.
    const script = `
      if (process.getuid() === 0) process.setuid(65534);
      for (const folder of folders) {
        await openSqliteLog(folder).catch((error) => console.log(JSON.stringify(error)));
      }`;
    const errors = await inProcess(script, ...folders);
    expect(errors.map((line) => JSON.parse(line))).toMatchObject([unwritable, unwritable]);
  });

  test("a full disk, after which writing goes on", async () => {
    const { log, db } = await openWithConnection();
    const batch = fullBatch("large", 3, 1_000_000);
    db.exec("PRAGMA max_page_count = 100");
    await expect(log.append(batch)).rejects.toMatchObject({ code: "DISK_FULL" });
    expect(await extentOf(log, batch)).toBe("nothing");
    db.exec("PRAGMA max_page_count = 100000");
    await log.append(batch);
    expect(await extentOf(log, batch)).toBe("all");
  });

  test("a file that is no database, which is left as it was", async () => {
    const folder = scratchFolder();
    const text = "not a database\n".repeat(100);
    writeFileSync(fileIn(folder), text);
    await expect(openSqliteLog(folder)).rejects.toMatchObject({ code: "STORE_CORRUPT" });
    expect(readFileSync(fileIn(folder), "utf8")).toBe(text);
  });

  test("damage that is only met while reading", async () => {
    const folder = await closedStore({ entries: times(200, (n) => entry(`${n}`)) });
    const bytes = readFileSync(fileIn(folder));
    writeFileSync(fileIn(folder), bytes.fill(0xff, bytes.length / 2));
    await expect(readAll(await openLog(folder))).rejects.toMatchObject({ code: "STORE_CORRUPT" });
  });

  test.each([
    ["the header's schema format", () => 47],
    ["the name of an index's function", (bytes) => bytes.lastIndexOf("substr(key") + 3],
  ])("a flipped bit in %s", async (_, offsetIn) => {
    const folder = await closedStore();
    const bytes = readFileSync(fileIn(folder));
    bytes[offsetIn(bytes)] ^= 0x80;
    writeFileSync(fileIn(folder), bytes);
    const writing = openLog(folder).then((log) => log.append(batchOf(entry("new"))));
    await expect(writing).rejects.toMatchObject({ code: "STORE_CORRUPT" });
  });

  test("a lock that is held past the limit, while a shorter wait succeeds", async () => {
    const folder = scratchFolder();
    const log = await openLog(folder);
    const holder = new DatabaseSync(fileIn(folder));
    holder.exec("BEGIN IMMEDIATE");
    let now = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += limits.lockWaitMs));
    await expect(log.append(batchOf(entry("late")))).rejects.toMatchObject({ code: "STORE_BUSY" });
    clock.mockRestore();

    const waiting = log.append(batchOf(entry("patient")));
    setImmediate(() => setImmediate(() => holder.close()));
    expect(await waiting).toEqual([{ position: 1, created: true }]);
  });
});
