import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { openFactReview, serveStore } from "../../../test/support/replicas.js";
import { openReview } from "../../../test/support/review.js";
import { tamperWith } from "../../../test/support/sqlite-engine.js";
import { PAGE_ITEMS } from "../../base/pages.ts";
import { Database } from "../../base/sqlite/database.ts";
import { sealEvent } from "../../store/ledger/event.ts";

/** Damages the store behind the engine's back, as a bad disk would. */
async function damaged(sql, open = openFactReview) {
  const review = await open();
  const { person, proposal, workspace } = review;
  const { commentId } = await person("comment", { proposal, message: "Remark" });
  await person("comment", { proposal, message: "Last" });
  await tamperWith(workspace.place.store, sql);
  return { ...review, commentId, ...(await person("verify")) };
}

const holding = (text) => `instr(data, CAST('${text}' AS BLOB))`;

test("a whole store verifies, and agrees with status", async () => {
  const { ok, problems, eventSetHash, person } = await damaged("");
  expect([ok, problems]).toEqual([true, []]);
  expect(await person("status")).toMatchObject({ eventCount: 3, eventSetHash });
});

test.each([
  [
    "EVENT_ALTERED",
    "UPDATE entries SET body = replace(body, 'reviewer@', 'someone@') WHERE position = 2",
  ],
  ["EVENT_ALTERED", "UPDATE entries SET key = id WHERE position = 2"],
  ["SIGNATURE_INVALID", "UPDATE entries SET signatures = '[' WHERE position = 2"],
  [
    "SIGNATURE_INVALID",
    "UPDATE entries SET signatures = replace(signatures, '==', '=!') WHERE position = 2",
  ],
  ["EVENT_INVALID", "UPDATE entries SET body = '{' WHERE position = 2"],
  ["CONTENT_MISSING", `DELETE FROM contents WHERE ${holding("Remark")}`],
  ["CONTENT_CORRUPT", `UPDATE contents SET data = x'00' WHERE ${holding("Remark")}`],
])("%s names the event", async (code, sql) => {
  const { ok, problems, commentId } = await damaged(sql);
  expect([ok, problems]).toMatchObject([false, [{ code, eventId: commentId, position: 2 }]]);
});

/** More than a page of signed events, so that other threads verify them. */
async function openLongReview() {
  const review = await openFactReview();
  const { commentId } = await review.agent("comment", { proposal: review.proposal, message: "Hm" });
  const comment = await review.workspace.ledger.findById(commentId);
  const events = Array.from({ length: PAGE_ITEMS + 250 }, (_, n) => ({
    event: sealEvent({ ...comment, key: `copy ${n}` }),
    tags: [],
  }));
  await review.workspace.ledger.append({ events });
  return review;
}

test("among many events, each whose signature is another's is named", async () => {
  const { problems } = await damaged(
    `UPDATE entries SET signatures = (SELECT signatures FROM entries WHERE position = 5)
     WHERE position IN (3, 500, 501, 700)`,
    openLongReview,
  );
  expect(problems).toMatchObject(
    [3, 500, 501, 700].map((position) => ({ code: "SIGNATURE_INVALID", position })),
  );
});

test("a server goes on answering while it verifies, and leaves the page check to another process", async () => {
  const review = await openLongReview();
  const { origin, token } = await serveStore(review);
  const ask = (name) =>
    fetch(`${origin}/api/${name}`, { headers: { authorization: `Bearer ${token}` } });
  const inspected = vi.spyOn(review.workspace.ledger.log, "getContent");
  const statements = vi.spyOn(Database.prototype, "get");
  // As if each event took long.
  let now = performance.now();
  vi.spyOn(performance, "now").mockImplementation(() => (now += 25));
  onTestFinished(() => vi.restoreAllMocks());

  const verifying = ask("verify");
  const hasEnded = verifying.then(() => true);
  const inspectedAtAnswers = new Set();
  while (!(await Promise.race([hasEnded, ask("exchange.hello").then(() => false)])))
    inspectedAtAnswers.add(inspected.mock.calls.length);
  expect(await (await verifying).json()).toMatchObject({ ok: true });
  expect(inspectedAtAnswers.size).toBeGreaterThan(3);
  expect(statements.mock.calls.join()).not.toContain("integrity_check");
});

test("a removed event is named by its position", async () => {
  const { problems } = await damaged("DELETE FROM entries WHERE position = 2");
  expect(problems).toMatchObject([{ code: "EVENT_MISSING", position: 2 }]);
});

test("a captured file is reached through its revision's tree", async () => {
  const { problems, revision } = await damaged(
    `DELETE FROM contents WHERE ${holding("four")}`,
    openReview,
  );
  expect(problems).toMatchObject([{ code: "CONTENT_MISSING", eventId: revision }]);
});

test("lost content reads as a note, and takes nothing else down", async () => {
  const { read, person } = await damaged(
    `DELETE FROM contents WHERE ${holding("Remark")} OR ${holding("pay.js")}`,
    openReview,
  );
  expect((await read()).comments.map(({ body }) => body)).toEqual(["[content missing]", "Last"]);
  expect((await person("search", { text: "last" })).results).toHaveLength(1);
});

test("an index that disagrees with its table is damage", async () => {
  const { workspace, person } = await damaged("PRAGMA wal_checkpoint(TRUNCATE)");
  const file = join(workspace.place.store, "ledger.sqlite");
  const db = new DatabaseSync(file);
  const sql = `SELECT rootpage * page_size AS end FROM sqlite_schema, pragma_page_size
    WHERE name = 'entries_by_id'`;
  const { end } = db.prepare(sql).get();
  db.close();
  const bytes = readFileSync(file);
  bytes[end - 2] ^= 1;
  writeFileSync(file, bytes);
  expect((await person("verify")).problems).toMatchObject([{ code: "STORE_CORRUPT" }]);
});
