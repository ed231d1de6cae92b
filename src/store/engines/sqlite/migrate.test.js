import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../../../../test/support/folders.js";
import { bundleSource } from "../../../../test/support/source.js";
import { refusal } from "../../../../test/support/store.js";
import { historyOf } from "../../../base/formats.ts";
import { openTables } from "./schema.ts";

/** A format that exists only here. Each step leaves a trace, so one run twice would show. */
const FORMAT = { holds: "", current: 4, oldestReadable: 4, oldestMigratable: 2 };
const STEPS = ["UPDATE notes SET text = text || ' 3'", "UPDATE notes SET text = text || ' 4'"];
const ENDLESS =
  "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n";

function databaseAt(version) {
  const file = join(scratchFolder(), "ledger.sqlite");
  const db = new DatabaseSync(file);
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA user_version = ${version};
    CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('note')`);
  db.close();
  return file;
}

function stateOf(file) {
  const db = new DatabaseSync(file, { readOnly: true });
  const row = db.prepare("SELECT user_version, text FROM pragma_user_version, notes").get();
  db.close();
  return Object.values(row);
}

const copiesOf = (file) => readdirSync(dirname(file)).filter((name) => name.includes(".bak"));
const open = async (file, steps = STEPS) =>
  (await openTables(file, historyOf("sqlite", steps, FORMAT))).close();

function openInProcess(bundle, file, steps = STEPS) {
  const script = `const [bundle, file, history] = process.argv.slice(1);
    (await (await import(bundle)).openTables(file, JSON.parse(history))).close();`;
  const history = JSON.stringify(historyOf("sqlite", steps, FORMAT));
  const args = ["--input-type=module", "--eval", script, bundle, file, history];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "ignore", "inherit"] });
  onTestFinished(() => child.kill("SIGKILL"));
  return { child, ended: once(child, "close") };
}

test.each([
  ["the oldest", 2, "note 3 4"],
  ["an intermediate", 3, "note 4"],
])(
  "%s version is copied, then upgraded once however often it is opened",
  async (_, version, text) => {
    const file = databaseAt(version);
    await open(file);
    await open(file);
    expect(stateOf(file)).toEqual([4, text]);
    expect(copiesOf(file)).toEqual([`ledger.sqlite.v${version}.bak`]);
    expect(stateOf(`${file}.v${version}.bak`)).toEqual([version, "note"]);
    if (process.platform !== "win32")
      expect(statSync(`${file}.v${version}.bak`).mode & 0o77).toBe(0);
  },
);

test.each([
  ["the current", 4, "not refused"],
  ["a future", 5, "not refused"],
  ["too old a", 1, "OLDER_FORMAT"],
  ["an invalid", -3, "INVALID_FORMAT"],
])("%s version is left as it is", async (_, version, outcome) => {
  const file = databaseAt(version);
  expect(await refusal(open(file))).toBe(outcome);
  expect([stateOf(file), copiesOf(file)]).toEqual([[version, "note"], []]);
});

test("a step that fails undoes those before it", async () => {
  const file = databaseAt(2);
  expect(await refusal(open(file, [STEPS[0], "DROP TABLE absent"]))).toBe("MIGRATION_FAILED");
  expect(stateOf(file)).toEqual([2, "note"]);
  await open(file);
  expect(stateOf(file)).toEqual([4, "note 3 4"]);
});

test("the copy serves as the ledger again, after a rollback", async () => {
  const [file, rolledBack] = [databaseAt(2), join(scratchFolder(), "ledger.sqlite")];
  await open(file);
  copyFileSync(`${file}.v2.bak`, rolledBack);
  const earlier = historyOf("sqlite", [], { ...FORMAT, current: 2 });
  const db = await openTables(rolledBack, earlier);
  await db.transaction(() => db.run("UPDATE notes SET text = 'written'"));
  db.close();
  expect(stateOf(rolledBack)).toEqual([2, "written"]);
});

test("after a process is killed half way, several that open at once upgrade it once", async () => {
  const [bundle, file] = [await bundleSource("src/store/engines/sqlite/schema.ts"), databaseAt(2)];
  const killed = openInProcess(bundle, file, [STEPS[0], ENDLESS]);
  await vi.waitUntil(() => existsSync(`${file}.v2.bak`), { timeout: 20_000 });
  killed.child.kill("SIGKILL");
  await killed.ended;
  expect(stateOf(file)).toEqual([2, "note"]);

  const rivals = [1, 2, 3, 4].map(() => openInProcess(bundle, file).ended);
  expect((await Promise.all(rivals)).map(([exitCode]) => exitCode)).toEqual([0, 0, 0, 0]);
  expect([stateOf(file), stateOf(`${file}.v2.bak`)]).toEqual([
    [4, "note 3 4"],
    [2, "note"],
  ]);
  expect(copiesOf(file)).toEqual(["ledger.sqlite.v2.bak"]);
});
