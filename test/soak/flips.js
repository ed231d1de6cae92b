// One bit of the ledger file is flipped at a time. Either `verify` objects, or the log port, which
// is all that any reader reads through, must give the answers that it gave before.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { DatabaseSync } from "@photostructure/sqlite";
import { diceFor } from "../simulation/dice.js";
import { importSource } from "../support/source.js";
import { options } from "./options.js";
import { finishRound, open } from "./work.js";

const ROUNDS = 3;

const { openSqliteLog } = await importSource("src/store/engines/sqlite/log.ts");
const { file, hashes } = await makeLedger(resolve("whole"));
const whole = await withStore(file, "copy", (store) => answersOf(store));
assert.match(await withStore(file, "control", judge), /^harmless/);
const dice = diceFor(options.seed);
// Zeros are mostly unused room, where a flip shows little.
const used = [...file.keys()].filter((offset) => file[offset] !== 0);
const tally = new Map();
const missed = [];

for (let flip = 0; flip < options.flips; flip++) {
  const offset = dice.oneIn(4) ? dice.below(file.length) : dice.pick(used);
  const damaged = Buffer.from(file);
  damaged[offset] ^= 1 << dice.below(8);
  const verdict = await withStore(damaged, `flip-${flip}`, judge);
  tally.set(verdict, (tally.get(verdict) ?? 0) + 1);
  if (verdict.startsWith("missed")) missed.push(`byte ${offset}: ${verdict}`);
}
console.log(
  `${options.flips} flips in a ledger of ${whole.entries.length} events and ${file.length} bytes`,
);
for (const verdict of [...tally.keys()].sort()) console.log(`${tally.get(verdict)} ${verdict}`);
assert.deepEqual(missed.slice(0, 10), []);

async function judge(store) {
  let client;
  try {
    client = await open(store);
    if (!(await client.run("verify")).ok) return "caught: verify lists problems";
  } catch (error) {
    const isExplained = error.name === "CountersignError";
    return isExplained ? `caught: ${error.code}` : `missed: a bare error, ${error.message}`;
  } finally {
    await client?.close();
  }
  const answers = await answersOf(store, whole.entries).catch(() => ({}));
  const changed = Object.keys(whole).filter(
    (part) => !isDeepStrictEqual(answers[part], whole[part]),
  );
  if (changed.length === 0) return "harmless: every answer is the same";
  // No hash covers this replica's note of when an event got here.
  if (changed.join() === "recordedAt") return "unhashed: only a recordedAt differs";
  return `missed: ${changed.join(", ")} changed`;
}

async function answersOf(store, known) {
  const log = await openSqliteLog(store);
  try {
    const entries = await log.read(0, 1_000);
    const findEach = (find) =>
      Promise.all((known ?? entries).map(async (entry) => (await find(entry))?.position));
    return {
      head: await log.head(),
      entries: entries.map(({ recordedAt: _, ...entry }) => entry),
      recordedAt: entries.map(({ recordedAt }) => recordedAt),
      byId: await findEach(({ id }) => log.findById(id)),
      byKey: await findEach(({ key }) => log.findByKey(key)),
      contents: await Promise.all(hashes.map((hash) => log.getContent(hash))),
    };
  } finally {
    await log.close();
  }
}

async function withStore(bytes, name, work) {
  mkdirSync(name);
  writeFileSync(`${name}/ledger.sqlite`, bytes);
  return work(resolve(name)).finally(() => rmSync(name, { recursive: true }));
}

async function makeLedger(store) {
  const client = await open(store);
  const ids = [];
  for (let round = 0; round < ROUNDS; round++) await finishRound(client, "writer", ids);
  await client.close();
  const db = new DatabaseSync(`${store}/ledger.sqlite`);
  db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  const rows = db.prepare("SELECT lower(hex(hash)) AS hash FROM contents").all();
  db.close();
  return { file: readFileSync(`${store}/ledger.sqlite`), hashes: rows.map(({ hash }) => hash) };
}
