import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loosen } from "../../../test/support/bundles.js";
import { scratchFolder } from "../../../test/support/folders.js";
import { newRemote, openFactReview, setHashOf } from "../../../test/support/replicas.js";
import { openTestStore } from "../../../test/support/store.js";
import { PAGE_ITEMS } from "../../base/pages.ts";
import { Database } from "../../base/sqlite/database.ts";
import { releaseClosedDatabases as collectGarbage } from "../../base/sqlite/release.ts";
import { sealEvent } from "../../store/ledger/event.ts";
import { importSize } from "./git-remote.ts";
import { LEDGER_REF } from "./mirror.ts";
import { SpillingMap } from "./spilling-map.ts";

function lower(limits, lowered) {
  const before = { ...limits };
  Object.assign(limits, lowered);
  onTestFinished(() => void Object.assign(limits, before));
}

/** More than a page of events, with every limit lowered and a collection as each iteration starts. */
async function storePastItsLimits() {
  lower(SpillingMap, { entriesInMemory: 50 });
  lower(importSize, { bytes: 1_000, changes: 3 });
  const { iterate } = Database.prototype;
  const iterations = vi.spyOn(Database.prototype, "iterate").mockImplementation(function (...args) {
    void collectGarbage();
    return iterate.apply(this, args);
  });
  const store = await openFactReview();
  const { commentId } = await store.agent("comment", { proposal: store.proposal, message: "Hm" });
  const comment = await store.workspace.ledger.findById(commentId);
  const events = Array.from({ length: PAGE_ITEMS + 20 }, (_, n) => ({
    event: sealEvent({ ...comment, key: `copy ${n}` }),
    tags: [],
  }));
  await store.workspace.ledger.append({ events });
  return { ...store, iterations };
}

// So many rows, since only optimised code lets go of a variable that it will not read again.
test("an iteration outlives a garbage collection", async () => {
  const db = Database.temporary("");
  const sql =
    "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT n FROM t LIMIT 200000";
  let last = 0;
  for (const { n } of db.iterate(sql)) {
    if (n % 50_000 === 0) await collectGarbage();
    if (n === last + 1) last = n;
  }
  db.close();
  expect(last).toBe(200_000);
});

test.for(["git", "folder"])("a sync through a %s remote, past what memory holds", async (kind) => {
  const [one, two, remote] = [
    await storePastItsLimits(),
    await openTestStore(),
    await newRemote[kind](),
  ];
  await one.person("sync", { remote });
  // A migration is what sorts a folder's events.
  if (kind === "folder") loosen(remote);
  await two.person("sync", { remote });
  expect(await setHashOf(two)).toBe(await setHashOf(one));
  expect(one.iterations).toHaveBeenCalled();
  if (kind !== "git") return;
  const commits = execFileSync("git", ["rev-list", "--count", LEDGER_REF], { cwd: remote });
  expect(Number(commits)).toBeGreaterThan(1);
});

test("so do an export, an import and a rebuild", async () => {
  const [one, two] = [await storePastItsLimits(), await openTestStore()];
  const folder = join(scratchFolder(), "bundle");
  await one.person("export", { folder });
  await two.person("import", { folder });
  expect(await two.person("rebuild")).toEqual(await one.person("rebuild"));
});
