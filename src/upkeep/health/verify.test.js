import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, test } from "vitest";
import { openFactReview } from "../../../test/support/replicas.js";
import { openReview } from "../../../test/support/review.js";
import { tamperWith } from "../../../test/support/sqlite-engine.js";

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
