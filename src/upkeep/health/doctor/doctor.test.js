import {
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { AGENT, as, PERSON } from "../../../../test/support/cli.js";
import { scratchFolder } from "../../../../test/support/folders.js";
import { openFactReview } from "../../../../test/support/replicas.js";
import { openTestStore, refusal } from "../../../../test/support/store.js";
import { formats } from "../../../base/formats.ts";
import { sha256 } from "../../../base/hash.ts";
import { sealEvent } from "../../../store/ledger/event.ts";
import { homePath } from "../../../store/workspace/home.ts";
import { diagnoseClosed } from "./doctor.ts";

const codesOf = ({ problems }) => problems.map(({ code }) => code);

// SQLite's shared-memory index and an empty WAL hold no data.
const bytesOf = (store, prefix = "") =>
  readdirSync(store)
    .filter((name) => name.startsWith(prefix) && !name.endsWith("-shm"))
    .filter((name) => statSync(join(store, name)).size > 0)
    .map((name) => [name, sha256(readFileSync(join(store, name)))]);

/** A copy of a store with one proposal, which nothing has open. */
async function closedStore(sql = "") {
  const { workspace, person } = await openFactReview();
  await person("inbox");
  const root = scratchFolder();
  const store = join(root, ".countersign/data");
  cpSync(workspace.place.store, store, { recursive: true });
  chmodSync(store, 0o700);
  for (const [name, change] of [
    ["ledger", sql],
    ["views", ""],
  ]) {
    const db = new DatabaseSync(join(store, `${name}.sqlite`));
    db.exec(`${change}; PRAGMA wal_checkpoint(TRUNCATE)`);
    db.close();
  }
  return { root, store, diagnose: () => diagnoseClosed({ root, store }, AGENT) };
}

test("the command prints the formats, and creates neither a store nor a key", async () => {
  const [cwd, home] = [scratchFolder(), scratchFolder()];
  const result = await as(cwd, PERSON, { env: { COUNTERSIGN_HOME: home } })("doctor");
  expect(result).toMatchObject({ exit: 0, ok: true, problems: [], formats });
  expect([readdirSync(cwd), readdirSync(home)]).toEqual([[], []]);
});

test.each([
  ["nothing", [], () => {}],
  ["ledger", ["STORE_CORRUPT"], (bytes) => bytes.fill(0xa5, 4096, 8192)],
  ["ledger", ["STORE_CORRUPT"], (bytes) => bytes.fill(0xa5)],
  ["views", ["VIEWS_DAMAGED"], (bytes) => bytes.fill(0xa5, 8192, 12_288)],
])("damage to %s gives %j, and no byte changes", async (name, codes, damage) => {
  const { store, diagnose } = await closedStore();
  const file = join(store, `${name}.sqlite`);
  if (codes.length > 0) writeFileSync(file, damage(readFileSync(file)));
  const before = bytesOf(store);
  expect(codesOf(await diagnose())).toEqual(codes);
  expect(bytesOf(store)).toEqual(before);
});

test("an altered event is an error", async () => {
  const { diagnose } = await closedStore(
    "DROP TRIGGER templates_no_update; UPDATE templates SET text = replace(text, 'builder', 'other')",
  );
  expect(await diagnose()).toMatchObject({ ok: false, problems: [{ code: "EVENT_ALTERED" }] });
});

test.each([
  ["whose tables still fit", ""],
  ["whose tables do not", "ALTER TABLE entries RENAME TO facts"],
])("a newer ledger %s is inspected, and no byte of it changes", async (_, sql) => {
  const { root, store, diagnose } = await closedStore(`PRAGMA user_version = 99; ${sql}`);
  const before = bytesOf(store, "ledger");
  expect(await diagnose()).toMatchObject({ ok: false, problems: [{ code: "NEWER_FORMAT" }] });
  const { workspace, person } = await openTestStore(root);
  expect(await person("status")).toMatchObject({ newerFormat: true, eventCount: 1, waiting: 1 });
  expect(await refusal(person("doc.new", { title: "Plan" }))).toBe("NEWER_FORMAT");
  expect(await refusal(person("compact"))).toBe("NEWER_FORMAT");
  await workspace.close();
  expect(bytesOf(store, "ledger")).toEqual(before);
});

test("a newer event is named, here and in quarantine", async () => {
  const { workspace, person, revision } = await openFactReview();
  const newer = sealEvent({ ...(await workspace.ledger.findById(revision)), key: "newer" });
  await workspace.ledger.append({ events: [{ event: { ...newer, format: 99 }, tags: [] }] });
  expect(codesOf(await person("doctor"))).toEqual(["NEWER_FORMAT"]);
  expect((await person("quarantine.list")).records).toMatchObject([
    { id: newer.id, code: "NEWER_FORMAT" },
  ]);
});

test("what killed processes left is named, and the fix that it gives clears it", async () => {
  const { workspace, person } = await openFactReview();
  const [stale, inUse] = ["copy.tmp-a", "copy.tmp-b"].map((name) =>
    join(workspace.place.store, name),
  );
  for (const folder of [stale, inUse]) mkdirSync(folder);
  utimesSync(stale, 0, 0);
  const days = { gone: -2, ahead: 30, live: 0.001, "for good": 36_500 };
  for (const [name, ttl] of Object.entries(days)) {
    await workspace.ledger.log.acquireLease(name, "worker", ttl * 86_400_000);
  }
  expect((await person("doctor")).problems).toMatchObject([
    { code: "STALE_FILE", message: expect.stringContaining(stale) },
    { code: "STALE_LEASE", message: "Stale leases: 2." },
  ]);
  await person("compact");
  expect(codesOf(await person("doctor"))).toEqual([]);
  expect(statSync(inUse).isDirectory()).toBe(true);
  expect(await workspace.ledger.log.heldLeases("")).toMatchObject([
    { name: "for good" },
    { name: "live" },
  ]);
});

test("a synced folder, a bad list of signers and a missing git are each named", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("COUNTERSIGN_HOME", scratchFolder());
  vi.stubEnv("PATH", "");
  writeFileSync(homePath("allowed_signers"), "reviewer@example.com not-a-key\n");
  const root = join(scratchFolder(), "OneDrive - Example");
  mkdirSync(root);
  const result = await diagnoseClosed({ root, store: join(root, "store") }, AGENT);
  expect(codesOf(result)).toEqual(["SYNCED_FOLDER", "TRUST_WARNING", "GIT_MISSING"]);
});

test.skipIf(process.platform === "win32")("a store that others can read is named", async () => {
  const { store, diagnose } = await closedStore();
  chmodSync(store, 0o755);
  expect(await diagnose()).toMatchObject({ ok: true, problems: [{ code: "NOT_PRIVATE" }] });
});
