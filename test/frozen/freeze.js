import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { vi } from "vitest";
import { inspecting } from "../../src/store/engines/sqlite/inspect.ts";
import { storeIdOf } from "../../src/store/workspace/place.ts";
import { repository, scratchFolder } from "../support/folders.js";
import { bareRepository, filesUnder, newRemote } from "../support/replicas.js";
import { openTestStore } from "../support/store.js";
import { FIRST_FILES, liveThroughEverything } from "./history.js";
import { questionsFor } from "./questions.js";

/** Writes into `folder` all that a user would hold after a short history, and what it answers. */
export async function freeze(folder, { withPostgres }) {
  const home = scratchFolder();
  vi.stubEnv("COUNTERSIGN_HOME", home);
  const repo = repository(FIRST_FILES);
  const store = await openTestStore(repo.root);
  await liveThroughEverything(store, repo);

  // It fails on a folder that exists: a frozen store is never made anew.
  mkdirSync(folder);
  const { place } = store.workspace;
  const save = (name, text) => writeFileSync(join(folder, name), withPlaceholders(text, place));
  const { events } = await store.person("log", { type: "decision.made" });
  const kept = {
    frozenAt: new Date().toISOString(),
    checkpoint: (await store.person("checkpoint")).checkpoint,
    receipt: await store.person("receipt", { decision: events.at(-1).id }),
    home: filesUnder(home),
  };
  save("kept.json", `${JSON.stringify(kept, null, 2)}\n`);
  repo.git("bundle", "create", join(folder, "repository.bundle"), "HEAD", "main");
  const remote = bareRepository();
  await store.person("sync", { remote });
  repo.git("-C", remote, "bundle", "create", join(folder, "remote.bundle"), "--all");
  if (withPostgres) save("postgres.sql", await dumpOf(store));
  await inspecting(join(place.store, "ledger.sqlite"), (db) =>
    db.run("VACUUM INTO ?", join(folder, "ledger.sqlite")),
  );

  vi.setSystemTime(kept.frozenAt);
  const answers = [];
  for (const [name, input, pick = (whole) => whole] of await questionsFor(store.person)) {
    answers.push(`${JSON.stringify([name, input, pick(await store.person(name, input))])}\n`);
  }
  save("answers.jsonl", answers.join(""));
}

/** A new clone and home that hold what was frozen in `folder`, at the time that it was frozen. */
export function thaw(folder, { withLedger = true } = {}) {
  const root = scratchFolder();
  execFileSync("git", ["clone", "--quiet", join(folder, "repository.bundle"), root]);
  const place = { root, store: join(root, ".git", "countersign") };
  const read = (name) => withoutPlaceholders(readFileSync(join(folder, name), "utf8"), place);
  const kept = JSON.parse(read("kept.json"));

  const home = scratchFolder();
  for (const [path, text] of Object.entries(kept.home)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text, { encoding: "latin1", mode: 0o600 });
  }
  mkdirSync(place.store);
  if (withLedger) copyFileSync(join(folder, "ledger.sqlite"), join(place.store, "ledger.sqlite"));
  vi.stubEnv("COUNTERSIGN_HOME", home);
  vi.setSystemTime(kept.frozenAt);
  const answers = read("answers.jsonl").trimEnd().split("\n");
  return { ...kept, root, answers: answers.map((line) => JSON.parse(line)) };
}

async function dumpOf({ person }) {
  const remote = await newRemote.PostgreSQL();
  await person("sync", { remote });
  const dump = execFileSync("pg_dump", ["--inserts", "--no-owner", remote], { encoding: "utf8" });
  // Its comments, and the commands that only psql understands.
  return dump.replace(/^(--|\\(un)?restrict ).*\n+/gm, "");
}

function placeholdersFor(place) {
  return Object.entries({ "<root>": place.root, "<store>": storeIdOf(place) });
}

function withPlaceholders(text, place) {
  const local = placeholdersFor(place).reduce((all, [name, is]) => all.replaceAll(is, name), text);
  return local.replaceAll(process.env.TEST_SANDBOX, "/elsewhere");
}

function withoutPlaceholders(text, place) {
  return placeholdersFor(place).reduce((all, [name, is]) => all.replaceAll(name, is), text);
}
