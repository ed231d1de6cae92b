import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { DatabaseSync } from "@photostructure/sqlite";
import { hasPostgres, startPostgres, straightAt } from "../test/support/postgres.js";
import { jsonLines, sampleEvent } from "../test/support/source-events.js";
import { currentBuild, firstRelease } from "./support/first-release.js";
import { copyOf, mixedLedgers } from "./support/ledgers.js";

const EVENTS = Number(process.env.COUNTERSIGN_BENCH_EVENTS ?? 30_000);
const ledgerIn = (store) => join(store, "ledger.sqlite");

/** The size of `ledger.sqlite` where this build and the first release have stored the same. */
export default async function ({ folder }) {
  const builds = await Promise.all(
    [firstRelease(), currentBuild].map((dist, n) => buildAt(dist, join(folder, String(n)))),
  );
  const input = join(folder, "events.jsonl");
  writeFileSync(input, jsonLines(Array.from({ length: EVENTS }, (_, n) => shortEvent(n))));
  await Promise.all(builds.map(({ run, store }) => run(store("sources"), "ingest", input)));

  const [mixed] = await mixedLedgers();
  const batch = await allOf(builds[1], copyOf(mixed, folder).store);
  for (const { open, store } of builds) {
    const log = await open(store("mixed"));
    await log.append(batch);
    await log.close();
  }

  const [sources, both] = ["sources", "mixed"].map((name) =>
    builds.map(({ store }) => bytesOf(store(name))),
  );
  const upgraded = builds[0].store("sources");
  const started = performance.now();
  await (await builds[1].open(upgraded)).close();
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  await requireRefusal(...builds);

  const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MB`;
  const row = (name, [before, now], note = "") => ({
    name: `${name}, disk against the first release`,
    ratio: now / before,
    atMost: 0.5,
    detail: `${megabytes(now)}; ${megabytes(before)}${note}`,
  });
  return [
    row(
      `a ledger of ${EVENTS.toLocaleString("en")} source events`,
      sources,
      `; ${megabytes(statSync(input).size)} of input`,
    ),
    row("the same, upgraded", [sources[0], bytesOf(upgraded)], `; in ${seconds} s`),
    row(`a mixed ledger of ${mixed.size.toLocaleString("en")} events`, both),
    hasPostgres
      ? { ...row("PostgreSQL, upgraded", await upgradePostgres(...builds)), atMost: undefined }
      : { name: "PostgreSQL, upgraded", skipped: "PostgreSQL is not installed" },
  ];
}

/** The size of the first release's source events there, before and after their upgrade. */
async function upgradePostgres(first, current) {
  const server = await startPostgres();
  try {
    const url = await server.newDatabase();
    const input = first.store("few.jsonl");
    writeFileSync(input, jsonLines(Array.from({ length: EVENTS / 10 }, (_, n) => shortEvent(n))));
    const size = `SELECT sum(pg_total_relation_size(oid))::float AS bytes FROM pg_class
      WHERE relnamespace = 'countersign'::regnamespace AND relkind = 'r'`;
    await first.run(url, "ingest", input);
    const [before] = await straightAt(url, size);
    await current.run(url, "verify");
    const [now] = await straightAt(url, size);
    await requireNewerFormat(first, url);
    assert.deepEqual(await straightAt(url, size), [now]);
    return [before.bytes, now.bytes];
  } finally {
    await server.remove();
  }
}

/** With few optional members. The first release wasted half a page on each longer one. */
function shortEvent(n) {
  return sampleEvent(n, {
    change: { kind: "field_transition", field: "step", old_value: n, new_value: n + 1 },
    idempotency: { key: `tracker-${n}`, dedupe_strategy: "source_event_id" },
    sync_context: undefined,
  });
}

async function buildAt(dist, root) {
  const env = { PATH: process.env.PATH, HOME: root, COUNTERSIGN_ACTOR: "person:bench@example.com" };
  mkdirSync(root);
  return {
    open: (await import(pathToFileURL(join(dist, "engine.js")))).openSqliteLog,
    store: (name) => join(root, name),
    run: (store, ...args) =>
      promisify(execFile)(
        process.execPath,
        [join(dist, "cli.cjs"), ...args, "--json", "--store", store],
        { cwd: root, env, maxBuffer: Infinity },
      ),
  };
}

function rowsOf(store, sql) {
  const db = new DatabaseSync(ledgerIn(store));
  const rows = db.prepare(sql).all();
  db.close();
  return rows;
}

function bytesOf(store) {
  rowsOf(store, "PRAGMA wal_checkpoint(TRUNCATE)");
  return statSync(ledgerIn(store)).size;
}

/** A store's entries and content as one batch, each entry under the tag of its subject. */
async function allOf({ open }, store) {
  const log = await open(store);
  const entries = await log.read(0, await log.head());
  const hashes = rowsOf(store, "SELECT lower(hex(hash)) AS hash FROM contents");
  const contents = await Promise.all(
    hashes.map(async ({ hash }) => ({ hash, bytes: await log.getContent(hash) })),
  );
  await log.close();
  return {
    entries: entries.map((entry) => ({ ...entry, tags: [JSON.parse(entry.body).subject] })),
    contents,
  };
}

/** The first release writes on while this build upgrades its store, and is then run on the result. */
async function requireRefusal(first, current) {
  const store = first.store("shared");
  await first.run(store, "doc", "new", "--title", "Plan");
  const old = await first.open(store);
  const before = await old.head();
  let [acknowledged, refusal] = [0];
  const upgrading = current.run(store, "status");
  while (!refusal) {
    const id = randomBytes(32).toString("hex");
    await old.append({ entries: [{ id, key: id, body: "", tags: [], signatures: [] }] }).then(
      () => acknowledged++,
      (error) => (refusal = error),
    );
    await sleep(2);
  }
  await upgrading;
  assert.equal(refusal.code, "NEWER_FORMAT");
  await assert.rejects(old.read(0, 1), { code: "NEWER_FORMAT" });
  await old.close();
  const log = await current.open(store);
  assert.equal((await log.read(before, acknowledged + 1)).length, acknowledged);
  await log.close();

  bytesOf(store);
  const bytes = readFileSync(ledgerIn(store));
  await requireNewerFormat(first, store);
  assert.equal(bytesOf(store), bytes.length);
  assert.ok(readFileSync(ledgerIn(store)).equals(bytes), "The first release changed the ledger.");
}

async function requireNewerFormat(first, store) {
  for (const args of [["doc", "new", "--title", "Another"], ["verify"], ["compact"], ["rebuild"]]) {
    await assert.rejects(first.run(store, ...args), ({ stdout }) =>
      stdout.includes("NEWER_FORMAT"),
    );
  }
}
