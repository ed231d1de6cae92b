import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { program } from "../../src/base/program.ts";
import { catalogue } from "../../src/doors/operations/catalogue.ts";
import { verifyReceipt } from "../../src/upkeep/proof/receipt.ts";
import { scratchFolder } from "../support/folders.js";
import { lacksPostgres, straightAt } from "../support/postgres.js";
import { newRemote } from "../support/replicas.js";
import { openTestStore } from "../support/store.js";
import { freeze, thaw } from "./freeze.js";

const STORES = join(import.meta.dirname, "../fixtures/stores");
const frozen = readdirSync(STORES).map((name) => [name, join(STORES, name)]);

afterEach(() => vi.useRealTimers());

/** An answer may gain fields, and must keep all that it had. */
async function expectAnswers({ person }, answers) {
  for (const [name, input, answer] of answers) {
    expect(await person(name, input), `${name} ${JSON.stringify(input)}`).toMatchObject(
      name === "runner.list" ? withoutBuiltIn(answer) : answer,
    );
  }
}

/** The built-in runner has the program's version, and is in no store. */
const withoutBuiltIn = ({ runners, ...answer }) => ({
  ...answer,
  runners: runners.map((runner) => (runner.name === "fixture" ? { name: runner.name } : runner)),
});

/** A replica has positions and trust of its own, but the same events and content. */
async function expectWhole(store, answers) {
  await expectAnswers(
    store,
    answers.filter(([name]) => name === "diff"),
  );
  const [, , { eventSetHash }] = answers.find(([name]) => name === "status");
  expect(await store.person("verify")).toMatchObject({ ok: true, eventSetHash });
}

const typesIn = (answers) =>
  answers.flatMap(([name, , { type }]) => (name === "event" ? type : []));
const typesBeyond = (held) =>
  catalogue.events.map(({ type }) => type).filter((type) => !held.includes(type));

describe.each(frozen)("the store that release %s wrote", (_, folder) => {
  test("gives the same answers, also after a rebuild, and verifies", async () => {
    const { root, answers, checkpoint } = thaw(folder);
    const store = await openTestStore(root);
    await expectAnswers(store, answers);
    await store.person("rebuild");
    await expectAnswers(store, answers);
    expect(await store.person("verify", { checkpoint })).toMatchObject({ ok: true, problems: [] });
  });

  test("takes new work on what it holds", async () => {
    const { root, checkpoint } = thaw(folder);
    const { person } = await openTestStore(root);
    const { items } = await person("inbox", { kind: "state" });
    const decided = await person("decide", { revision: items[0].revisionId, value: "accepted" });
    expect(decided.status).toBe("accepted");
    expect(decided.versionIds).not.toEqual([]);
    expect(await person("verify", { checkpoint })).toMatchObject({ ok: true });
  });

  test.skipIf(lacksPostgres)("has a PostgreSQL database that opens whole", async () => {
    const { root, answers } = thaw(folder, { withLedger: false });
    const url = await newRemote.PostgreSQL();
    await straightAt(url, readFileSync(join(folder, "postgres.sql"), "utf8"));
    vi.stubEnv("COUNTERSIGN_STORE", url);
    await expectWhole(await openTestStore(root), answers);
  });

  test("has a git remote that syncs whole, and a receipt that verifies", async () => {
    const { root, answers, receipt } = thaw(folder, { withLedger: false });
    const store = await openTestStore(root);
    const remote = scratchFolder();
    execFileSync("git", ["clone", "--quiet", "--mirror", join(folder, "remote.bundle"), remote]);
    await store.person("sync", { remote });
    await expectWhole(store, answers);
    expect(await verifyReceipt(Buffer.from(JSON.stringify(receipt)))).toMatchObject({ ok: true });
  });
});

// With COUNTERSIGN_FREEZE set to a release's name, the store is kept among the others.
test("a store can be frozen with every event type", async () => {
  const name = process.env.COUNTERSIGN_FREEZE;
  const folder = name ? join(STORES, name) : join(scratchFolder(), "frozen");
  await freeze(folder, { withPostgres: Boolean(name) });
  const { root, answers } = thaw(folder);
  expect(typesBeyond(typesIn(answers)), "Add a step to history.js").toEqual([]);
  await expectAnswers(await openTestStore(root), answers);
});

// Between releases the test above covers new event types. Raising the version demands their store.
test("the version in package.json has a frozen store", () => {
  const advice = "Freeze one; CONTRIBUTING.md says how";
  expect(readdirSync(STORES), advice).toContain(program.version);
});
