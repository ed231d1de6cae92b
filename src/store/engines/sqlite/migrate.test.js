import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { thaw } from "../../../../test/frozen/freeze.js";
import { scratchFolder } from "../../../../test/support/folders.js";
import { bundleSource } from "../../../../test/support/source.js";
import { straightAt } from "../../../../test/support/sqlite-engine.js";
import {
  FIRST_RELEASE,
  holdingsOfFormat1,
  ledgerOfFormat1,
} from "../../../../test/support/sqlite-format-1.js";
import { openTestStore, refusal } from "../../../../test/support/store.js";
import { sha256 } from "../../../base/hash.ts";
import { readAll } from "../../log/conformance/inspect.ts";
import { batchOf, entry, times } from "../../log/conformance/samples.ts";
import { inspectSqliteLog, ledgerFile, openSqliteLog } from "./log.ts";

const COPY = "ledger.sqlite.v1.bak";
const bundle = await bundleSource("src/store/engines/sqlite/log.ts");
const copiesIn = (folder) => readdirSync(folder).filter((name) => name.includes(".bak"));
const versionOf = (folder) =>
  straightAt(folder, (db) => db.prepare("PRAGMA user_version").get().user_version);

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

async function expectWhole(log, { entries, hashes, cursors }) {
  onTestFinished(() => log.close());
  expect(await readAll(log)).toEqual(entries);
  const contents = await Promise.all(hashes.map((hash) => log.getContent(hash)));
  expect(contents.map(sha256)).toEqual(hashes);
  for (const { name, value } of cursors) expect(await log.getCursor(name)).toBe(value);
  for (const each of entries.slice(0, 20)) {
    expect([await log.findById(each.id), await log.findByKey(each.key)]).toEqual([each, each]);
  }
  return log;
}

const node = (script, ...args) => [
  process.execPath,
  "--input-type=module",
  "--eval",
  `const { openSqliteLog } = await import(${JSON.stringify(bundle)}); ${script}`,
  ...args,
];

/** Its first line says that the upgrade has begun. */
function upgradeInProcess(folder) {
  const [program, ...args] = node("await openSqliteLog(process.argv[1], console.log)", folder);
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => child.kill("SIGKILL"));
  const lines = [];
  child.stdout.on("data", (data) => lines.push(String(data)));
  return { child, lines, begun: once(child.stdout, "data"), ended: once(child, "close") };
}

test("a ledger of format 1 is upgraded once, whole, and its file shrinks", async () => {
  const folder = ledgerOfFormat1(500);
  const [held, size] = [holdingsOfFormat1(folder), statSync(ledgerFile(folder)).size];
  const report = vi.fn();
  await (await openSqliteLog(folder, report)).close();
  const log = await expectWhole(await openSqliteLog(folder, report), held);
  expect(report.mock.calls.filter(([, kind]) => !kind)).toEqual([[expect.stringContaining(COPY)]]);
  expect(statSync(ledgerFile(folder)).size).toBeLessThan(size * 0.75);

  for (const { tag, position } of held.tags) {
    const guarded = (after) => refusal(log.append({ entries: [], guard: { tags: [tag], after } }));
    expect([await guarded(position - 1), await guarded(position)]).toEqual([
      "GUARD_FAILED",
      "not refused",
    ]);
  }

  const rolledBack = scratchFolder();
  copyFileSync(join(folder, COPY), ledgerFile(rolledBack));
  expect([versionOf(rolledBack), holdingsOfFormat1(rolledBack)]).toEqual([1, held]);
  if (process.platform !== "win32") expect(statSync(join(folder, COPY)).mode & 0o77).toBe(0);
});

test("a long upgrade says how far it is", async () => {
  const folder = ledgerOfFormat1();
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => (now += 100));
  const report = vi.fn();
  await (await openSqliteLog(folder, report)).close();
  expect(report).toHaveBeenCalledWith(expect.stringMatching(/: \d+ of \d+ events/), "progress");
});

test("where it may not be written, it is read as it is", async () => {
  const folder = ledgerOfFormat1(2);
  const before = readFileSync(ledgerFile(folder));
  const log = await expectWhole(inspectSqliteLog(folder), holdingsOfFormat1(folder));
  expect(await refusal(log.append(batchOf(entry("new"))))).toBe("STORE_READ_ONLY");
  expect(readFileSync(ledgerFile(folder)).equals(before)).toBe(true);

  await (await openSqliteLog(folder)).close();
  expect((await log.read(0, 1))[0].body).toContain("factHash");
});

test.each([
  ["INVALID_FORMAT", "PRAGMA user_version = -3", -3],
  ["MIGRATION_FAILED", "ALTER TABLE tags RENAME tag TO label", 1],
])("%s leaves it as it is", async (code, sql, version) => {
  const folder = ledgerOfFormat1();
  straightAt(folder, (db) => db.exec(sql));
  const held = holdingsOfFormat1(folder);
  expect(await refusal(openSqliteLog(folder))).toBe(code);
  expect([versionOf(folder), copiesIn(folder)]).toEqual([version, []]);
  expect(holdingsOfFormat1(folder)).toEqual(held);
});

test("damage in format 1 is carried over for verify to report", async () => {
  const { root } = thaw(FIRST_RELEASE);
  straightAt(join(root, ".git/countersign"), (db) =>
    db.exec(`DROP TRIGGER entries_no_update; DROP TRIGGER entries_no_delete;
      UPDATE entries SET id = 'x' || id, recorded_at = 'never' WHERE position = 2;
      UPDATE entries SET signatures = '[' WHERE position = 3;
      DELETE FROM entries WHERE position = 4`),
  );
  const { problems } = await (await openTestStore(root)).person("verify");
  expect(problems.map(({ position, code }) => `${position} ${code}`)).toEqual(
    expect.arrayContaining(["2 EVENT_ALTERED", "3 SIGNATURE_INVALID", "4 EVENT_MISSING"]),
  );
});

test("a kill at any moment loses nothing, and processes that open at once upgrade it once", async () => {
  const original = ledgerOfFormat1(1_500);
  const held = holdingsOfFormat1(original);
  const copyOfOriginal = () => {
    const folder = scratchFolder();
    copyFileSync(ledgerFile(original), ledgerFile(folder));
    return folder;
  };

  const shared = copyOfOriginal();
  const rivals = times(3, () => upgradeInProcess(shared));
  await Promise.race(rivals.map(({ begun }) => begun));
  const begunAt = performance.now();
  await vi.waitUntil(() => rivals.some(({ lines }) => lines.join().includes("Upgraded")), {
    interval: 5,
    timeout: 20_000,
  });
  const ms = performance.now() - begunAt;
  expect(await Promise.all(rivals.map(async ({ ended }) => (await ended)[0]))).toEqual([0, 0, 0]);
  expect(rivals.filter(({ lines }) => lines.length > 0)).toHaveLength(1);
  await expectWhole(await openSqliteLog(shared), held);

  const found = new Set();
  // A share of the time until the commit; with none, the kill comes while the file shrinks.
  for (const share of [0, 0.1, 0.4, 0.7, 0.95, undefined]) {
    const folder = copyOfOriginal();
    const { child, lines, begun, ended } = upgradeInProcess(folder);
    await begun;
    if (share !== undefined) await sleep(share * ms);
    else while (!lines.join().includes("Upgraded")) await once(child.stdout, "data");
    child.kill("SIGKILL");
    await ended;
    found.add(versionOf(folder));
    await expectWhole(await openSqliteLog(folder), held);
    expect(copiesIn(folder)).toEqual([COPY]);
  }
  expect(found).toEqual(new Set([1, 2]));
});

// A mount in a namespace of its own needs no privilege, and ends with its process.
const UNSHARE = ["--map-root-user", "--mount"];
const canMount = spawnSync("unshare", [...UNSHARE, "true"]).status === 0;

test.runIf(canMount)("a full disk at any step loses nothing, and gets its room back", async () => {
  const [original, disk, results] = [ledgerOfFormat1(500), scratchFolder(), scratchFolder()];
  const [held, { size }] = [holdingsOfFormat1(original), statSync(ledgerFile(original))];
  const script = `
    const { execFileSync } = await import("node:child_process");
    const fs = await import("node:fs");
    const [file, disk, results] = process.argv.slice(1);
    for (let room = 0.05; room < 2.5; room += 0.2) {
      const size = "size=" + Math.round(${size} * (1 + room));
      execFileSync("mount", ["-t", "tmpfs", "-o", size, "tmpfs", disk]);
      fs.copyFileSync(file, disk + "/ledger.sqlite");
      const outcome = await openSqliteLog(disk).then(() => "opened", (error) => error.code);
      fs.cpSync(disk, results + "/" + outcome + "-" + room.toFixed(2), { recursive: true });
    }`;
  const args = node(script, ledgerFile(original), disk, results);
  expect(spawnSync("unshare", [...UNSHARE, ...args], { stdio: "inherit" }).status).toBe(0);

  const outcomes = readdirSync(results).map((name) => [name.split("-")[0], join(results, name)]);
  expect(Object.keys(Object.fromEntries(outcomes))).toEqual(["DISK_FULL", "opened"]);
  for (const [outcome, folder] of outcomes) {
    if (outcome === "DISK_FULL") {
      expect(statSync(`${ledgerFile(folder)}-wal`, { throwIfNoEntry: false })?.size ?? 0).toBe(0);
      expect([versionOf(folder), copiesIn(folder)]).toEqual([1, []]);
    }
    await expectWhole(await openSqliteLog(folder), held);
  }
});

test("a backup of format 1 is restored, and stays as it is", async () => {
  const { root, answers } = thaw(FIRST_RELEASE, { withLedger: false });
  const file = join(scratchFolder(), "backup.sqlite");
  cpSync(ledgerFile(FIRST_RELEASE), file);
  const { person } = await openTestStore(root);
  await person("restore", { file });
  const [, , { eventSetHash }] = answers.find(([name]) => name === "status");
  expect(await person("verify")).toMatchObject({ ok: true, eventSetHash });
  expect(readFileSync(file).equals(readFileSync(ledgerFile(FIRST_RELEASE)))).toBe(true);
});

test("the copy from before the upgrade goes once it holds erased text, and no sooner", async () => {
  const { root, answers } = thaw(FIRST_RELEASE);
  const { person, workspace } = await openTestStore(root);
  const { store } = workspace.place;
  await person("compact");
  expect(copiesIn(store)).toContain(COPY);

  const events = answers.flatMap(([name, , event]) => (name === "event" ? event : []));
  const { id, payload } = events.findLast(({ type }) => type === "comment.added");
  const text = await workspace.ledger.bytes(payload.body);
  const holders = () =>
    readdirSync(store, { withFileTypes: true })
      .filter((it) => it.isFile() && readFileSync(join(store, it.name)).includes(text))
      .map(({ name }) => name);
  expect(holders()).toContain(COPY);
  await person("erase", { id });
  expect((await person("compact")).backups).toEqual([]);
  expect([copiesIn(store), holders()]).toEqual([[], []]);
});
