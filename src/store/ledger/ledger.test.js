import { afterEach, beforeEach, expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/folders.js";
import { openSqliteLog } from "../engines/sqlite/log.ts";
import { sealText } from "./content.ts";
import { sealEvent, toEntry } from "./event.ts";
import { Ledger } from "./ledger.ts";

let ledger;
beforeEach(async () => {
  ledger = new Ledger(await openSqliteLog(scratchFolder()));
});
afterEach(() => ledger.log.close());

const observed = (key, change) =>
  sealEvent({
    type: "issue.moved",
    subject: "launch",
    actor: "source:tracker",
    source: "tracker",
    key,
    occurredAt: "2026-01-05T09:00:00.000Z",
    payload: { note: "a\0b" },
    ...change,
  });
const append = (...events) =>
  ledger.append({ events: events.map((event) => ({ event, tags: [] })) });

async function recordsAfter(position) {
  const records = [];
  for await (const page of ledger.pages(position)) records.push(...page);
  return records;
}

test("a retry at another time is the first event, and another fact is a conflict", async () => {
  const first = observed("42");
  await append(first);
  const retry = observed("42", { occurredAt: "2027-01-01T00:00:00.000Z" });
  expect(await append(retry)).toEqual([{ position: 1, created: false }]);
  await expect(append(observed("42", { payload: {} }))).rejects.toMatchObject({
    code: "KEY_CONFLICT",
  });
  expect(await ledger.findById(first.id)).toMatchObject(first);
  expect(await ledger.findByKey({ source: "tracker", key: "42" })).toMatchObject(first);
  expect(await ledger.findByKey({ source: "mail", key: "42" })).toBeUndefined();
});

test("pages give every later event once", async () => {
  const events = Array.from({ length: 2_100 }, (_, n) => observed(`${n}`));
  await append(...events);
  expect((await recordsAfter(5)).map(({ id }) => id)).toEqual(events.slice(5).map(({ id }) => id));
});

test("an unreadable record keeps its place, and is never served as an event", async () => {
  const broken = { ...toEntry(observed("1"), []), body: "{" };
  await ledger.log.append({ entries: [broken] });
  await append(observed("2"));
  expect(await recordsAfter(0)).toMatchObject([{ unreadable: "invalid" }, { key: "2" }]);
  expect(await ledger.findById(broken.id)).toBeUndefined();
});

test("content that is missing or damaged says so, and is never served", async () => {
  const remark = sealText("Looks right.", "request");
  expect(await ledger.text(remark.ref)).toBe("[content missing]");
  await ledger.log.putContent([{ ...remark, bytes: sealText("Looks wrong.", "request").bytes }]);
  expect(await ledger.text(remark.ref)).toBe("[content corrupt]");
  await expect(ledger.bytes(remark.ref)).rejects.toMatchObject({ code: "CONTENT_UNAVAILABLE" });
  await ledger.log.dropContent([remark.hash]);
  await ledger.log.putContent([remark]);
  expect(await ledger.text(remark.ref)).toBe("Looks right.");
});
