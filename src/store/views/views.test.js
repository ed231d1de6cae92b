import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { scratchFolder } from "../../../test/support/folders.js";
import { arriveLike, openReview } from "../../../test/support/review.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { openSqliteLog } from "../engines/sqlite/log.ts";
import { sealEvent } from "../ledger/event.ts";

async function busyReview() {
  const review = await openReview();
  const { agent, person, revise, workspace, proposal, revision } = review;
  const { questionId } = await agent("ask", { proposal, message: "Which?" });
  await person("answer", { question: questionId, message: "This" });
  await person("decide", { revision, value: "needs_changes" });
  const { revisionId } = await revise("second\n");
  const rival = await arriveLike(workspace, revisionId, { objectId: "another" });
  const { decisionId } = await person("decide", { revision: revisionId, value: "rejected" });
  await person("decide", {
    revision: revisionId,
    value: "accepted",
    replaces: [decisionId, rival],
  });
  await revise("another proposal\n");
  return review;
}

async function allEvents({ ledger }) {
  return (await ledger.pages(0).next()).value;
}

/** A folder whose store has an empty ledger, and whatever views `write` puts beside it. */
async function folderWithViews(write) {
  const cwd = scratchFolder();
  await (await openSqliteLog(join(cwd, ".countersign/data"))).close();
  write(join(cwd, ".countersign/data/views.sqlite"));
  return cwd;
}

test("promise 8: events folded one by one, in any order, give the same views", async () => {
  const { workspace, person } = await busyReview();
  const views = await (await workspace.catalogue()).views();
  const viewHash = await workspace.views.hash(views);
  const rebuilt = await person("rebuild");
  expect(rebuilt.viewHash).toBe(viewHash);

  const events = (await allEvents(workspace)).map(sealEvent);
  const orders = fc.shuffledSubarray(events, { minLength: events.length });
  await fc.assert(
    fc.asyncProperty(orders, async (order) => {
      const replica = await openTestStore();
      const hashes = [];
      for (const event of order) {
        await replica.workspace.ledger.append({ events: [{ event, tags: [] }] });
        hashes.push(await replica.workspace.views.hash(views));
      }
      expect(hashes.indexOf(viewHash)).toBe(order.length - 1);
      expect(await replica.person("status")).toMatchObject({
        eventSetHash: rebuilt.eventSetHash,
        waiting: 1,
      });
    }),
    { seed: 8, numRuns: 12 },
  );
});

test("a file that is not a database is replaced", async () => {
  const { person } = await openTestStore(
    await folderWithViews((file) => writeFileSync(file, "x".repeat(9000))),
  );
  expect((await person("status")).eventCount).toBe(0);
});

test("views that have seen more than the ledger holds are not believed", async () => {
  const { workspace, person } = await busyReview();
  await person("inbox");
  const cwd = await folderWithViews((file) => {
    for (const name of readdirSync(workspace.place.store).filter((each) =>
      /^views.sqlite(-wal)?$/.test(each),
    )) {
      copyFileSync(join(workspace.place.store, name), join(file, "..", name));
    }
  });
  expect(await refusal((await openTestStore(cwd)).person("status"))).toBe("LEDGER_LOST");
});

test("views stop at an event newer than this program, and writes are refused", async () => {
  const { workspace, person, proposal } = await openReview();
  const [first] = await allEvents(workspace);
  const newer = { ...sealEvent({ ...first, key: "newer" }), format: 99 };
  const later = sealEvent({ ...first, key: "later" });
  await workspace.ledger.append({ events: [newer, later].map((event) => ({ event, tags: [] })) });

  expect(await person("status")).toMatchObject({ eventCount: 1, haltedAt: 2 });
  expect(await refusal(person("comment", { proposal, message: "Hm" }))).toBe("NEWER_FORMAT");
  expect((await person("verify")).problems).toMatchObject([{ code: "NEWER_FORMAT", position: 2 }]);
});

test("while views are folded anew, another reader keeps the old ones and loses no write", async () => {
  const { workspace, cwd, person, proposal } = await openReview();
  const { store } = workspace.place;
  const leftover = join(store, "views.sqlite.tmp-killed");
  mkdirSync(leftover);
  const other = await openTestStore(cwd);
  const db = await other.workspace.db.refresh();
  db.run("UPDATE proposals SET waiting = 0");

  await workspace.views.replace(async (fresh) => {
    await fresh.latest.refresh();
    expect((await other.person("inbox")).items).toEqual([]);
    await other.agent("comment", { proposal, message: "Meanwhile" });
  });
  for (const reader of [person, other.person]) {
    expect((await reader("inbox")).items).toMatchObject([{ id: proposal, commentCount: 1 }]);
  }
  expect(readdirSync(store).filter((name) => name.includes("tmp"))).toEqual([]);
});

test("a long fold says how far it has got", async () => {
  const { person, agent, proposal } = await openReview();
  await agent("comment", { proposal, message: "Done" });
  let now = performance.now();
  vi.spyOn(performance, "now").mockImplementation(() => (now += 1_001));
  const lines = [];
  await person("rebuild", {}, { report: (line) => lines.push(line) });
  expect(lines).toContain("Building the proposals view: 1 of 2 events");
});
