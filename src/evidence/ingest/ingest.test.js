import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { jsonLines, sampleEvent } from "../../../test/support/source-events.js";
import { openTestStore, refusal } from "../../../test/support/store.js";
import { eventsListing, sourceEventByEventId, sourceEventById, triggerOf } from "./read.ts";
import { readRecords } from "./records.ts";
import { ingestEvents } from "./store.ts";

const three = [0, 1, 2].map((n) => sampleEvent(n));

async function ingesting() {
  const store = await openTestStore();
  const send = (...parts) =>
    store.agent("ingest", { name: "in.json" }, { body: parts.map((part) => Buffer.from(part)) });
  const stored = async () => (await store.person("status")).eventCount;
  return { ...store, send, stored };
}

describe("reading", () => {
  test("an array, lines and objects in a row hold the same records, however the bytes are cut", async () => {
    const values = [{ a: "größe 数据库 😀" }, { b: [1, { c: null }] }, { d: '}\n"]' }];
    const forms = [
      JSON.stringify(values, null, 2),
      `\uFEFF${jsonLines(values).replaceAll("\n", "\r\n\r\n")}`,
      values.map((value) => JSON.stringify(value, null, 2)).join(""),
    ];
    const cuts = fc.asyncProperty(fc.constantFrom(...forms), fc.nat(20), async (text, size) => {
      const bytes = Buffer.from(text);
      const chunks = [];
      for (let at = 0; at < bytes.length; at += size + 1)
        chunks.push(bytes.subarray(at, at + size + 1));
      const read = [];
      for await (const { records, fault } of readRecords(chunks))
        read.push(...records, ...(fault ? [fault] : []));
      expect(read.map(({ value }) => value)).toEqual(values);
    });
    await fc.assert(cuts, { seed: 1 });
  });

  const { summary: _, ...unsummarised } = sampleEvent(7);
  const line = (fields) => JSON.stringify(sampleEvent(7, fields));
  test.for([
    ["a missing field", JSON.stringify(unsummarised), "summary: is missing"],
    ["a nested field", line({ source_refs: ["a", 5] }), "source_refs[1]:"],
    ["a time with no zone", line({ occurred_at: "2026-03-02T09:00:00" }), "occurred_at: must be"],
    ["a day that never was", line({ occurred_at: "2026-02-30T09:00:00Z" }), "occurred_at:"],
    ["a line that is cut short", line().slice(0, -1), "This is not JSON"],
    ["something other than an object", "5", "the record:"],
    ["a number that would be rounded", '{"n": 9007199254740993}', "too long to be kept"],
    ["another encoding", Buffer.from('{"a": "größe"}', "latin1"), "not UTF-8"],
    ["endless nesting", '{"a":'.repeat(200), "deeper than the limit"],
    ["a reused id", line({ id: "source.tracker.0" }), "already names another"],
  ])("%s is named, and only what came before it is stored", async ([, bad, words]) => {
    const { send, stored } = await ingesting();
    const body = Buffer.concat(
      [jsonLines(three), "\n", bad, `\n${line()}\n`].map((part) => Buffer.from(part)),
    );
    const error = await send(body).catch((thrown) => thrown);
    expect(error.message).toContain("in.json, line 5, record 4: ");
    expect(error.message).toContain(words);
    expect(error.hint).toContain("(3 new, 0 duplicates)");
    expect(await stored()).toBe(3);
    expect(await send(jsonLines([...three, sampleEvent(7)]))).toMatchObject({
      created: 1,
      duplicates: 3,
    });
  });

  test("a record past the limit is refused before its end is read", async () => {
    const { agent } = await ingesting();
    function* endless() {
      yield Buffer.from('{"summary": "');
      for (;;) yield Buffer.alloc(1 << 20, "a");
    }
    expect(await refusal(agent("ingest", {}, { body: endless() }))).toBe("LIMIT_EXCEEDED");
  });
});

describe("duplicates", () => {
  const under = (n, key, fields) =>
    sampleEvent(n, { idempotency: { key, dedupe_strategy: "semantic" }, ...fields });

  test("name the original, also by way of another duplicate", async () => {
    const { workspace } = await ingesting();
    const events = [under(0, "a"), under(1, "b", { source_event_id: "delivery-0" }), under(2, "b")];
    const [first, ...rest] = await ingestEvents(workspace, events);
    expect(rest).toMatchObject([
      { duplicateOf: first.eventId, duplicateReason: "source_event_id" },
      { duplicateOf: first.eventId, duplicateReason: "idempotency_key" },
    ]);
  });

  test("include a redelivery that differs in details, which is not stored again", async () => {
    const { workspace, stored } = await ingesting();
    const events = [under(0, "a"), under(0, "a", { summary: "Reworded" }), under(0, "b")];
    const results = await ingestEvents(workspace, events);
    expect(results.map((each) => each.duplicateReason)).toEqual([
      null,
      "idempotency_key",
      "source_event_id",
    ]);
    expect(await stored()).toBe(1);
  });

  test("include a late repeat of a transition that has since been undone", async () => {
    const { workspace } = await ingesting();
    const move = (n, old_value, new_value, at = n) =>
      sampleEvent(n, {
        occurred_at: sampleEvent(at).occurred_at,
        change: { kind: "move", object_ref: "deal", field: "stage", old_value, new_value },
      });
    const events = [
      move(0, "a", null),
      move(1, null, "a"),
      move(2, "a", null, 0),
      move(3, "a", null),
    ];
    const results = await ingestEvents(workspace, events);
    expect(results.map(({ created }) => created)).toEqual([true, true, false, true]);
  });

  test("by transition are those that a plain search between the nearest real changes finds", async () => {
    const { workspace } = await ingesting();
    const step = fc.record({ at: fc.nat(5), to: fc.nat(2), isResent: fc.boolean() });
    for (const [run, steps] of fc.sample(fc.array(step), { seed: 1, numRuns: 25 }).entries()) {
      const seen = [];
      for (const { at, to, isResent } of steps) {
        const place = seen.findLastIndex((each) => each.at <= at) + 1;
        const from = seen.findLastIndex((each, index) => index < place && each.created);
        const until = seen.findIndex((each, index) => index >= place && each.created);
        const near = seen.slice(Math.max(from, 0), until < 0 ? undefined : until + 1);
        const repeats = (isResent && seen.length > 0) || near.some((each) => each.to === to);
        seen.splice(place, 0, { at, to, created: !repeats, n: seen.length });
      }
      const events = steps.map(({ at, to, isResent }, n) =>
        under(run * 100 + n, `${run} ${isResent ? 0 : n}`, {
          occurred_at: sampleEvent(at).occurred_at,
          change: { kind: "set", object_ref: `${run}`, field: "f", old_value: null, new_value: to },
        }),
      );
      expect((await ingestEvents(workspace, events)).map(({ created }) => created)).toEqual(
        seen.sort((a, b) => a.n - b.n).map(({ created }) => created),
      );
    }
  });

  test("leave no trace of their order in the events or the view hash", async () => {
    const events = [under(0, "a"), under(1, "a"), under(2, "b")];
    const hashes = [];
    for (const order of [events, events.toReversed()]) {
      const { workspace, person } = await ingesting();
      await ingestEvents(workspace, order);
      hashes.push([(await person("status")).eventSetHash, (await person("rebuild")).viewHash]);
    }
    expect(hashes[0]).toEqual(hashes[1]);
  });
});

test.for([
  [
    ["9007199254740993", "9007199254740992"],
    ["in_order", "out_of_order"],
  ],
  [
    ["2026-03-02T09:00:00.000000002Z", "2026-03-02 09:00:00.000000001z"],
    ["in_order", "out_of_order"],
  ],
  [
    ["2026-03-02T09:00:00Z", "2026-03-02T10:00:00+0200"],
    ["in_order", "out_of_order"],
  ],
  [
    ["-1.5", "-1.25", "-2"],
    ["in_order", "in_order", "out_of_order"],
  ],
  [
    ["page-b", "page-a", ""],
    ["unknown", "unknown", "unknown"],
  ],
  [
    ["5", "2026-03-02T09:00:00Z", "4"],
    ["in_order", "unknown", "out_of_order"],
  ],
])("the watermarks %j are %j", async ([marks, expected]) => {
  const { workspace } = await ingesting();
  const events = marks.map((source_watermark, n) =>
    sampleEvent(n, { sync_context: { source_watermark } }),
  );
  const results = await ingestEvents(workspace, events);
  expect(results.map(({ watermarkStatus }) => watermarkStatus)).toEqual(expected);
});

test("a source event is found by its id, its refs and its words, and has one trigger", async () => {
  const { workspace, person } = await ingesting();
  const [first] = await ingestEvents(workspace, [...three, { ...three[0], id: "again" }]);
  const { event } = await sourceEventById(workspace, "source.tracker.0");
  expect(event).toEqual(three[0]);
  expect(triggerOf(event).evidence_refs).toEqual(["tracker:issue:0"]);
  expect((await person("state.triggers")).triggers.map(({ id }) => id)).toEqual(
    [0, 1, 2].map((n) => `trigger.tracker.${n}`),
  );
  const listing = await eventsListing(workspace, "tracker:issue:1");
  const citing = listing.map(({ id }) => sourceEventByEventId(workspace, id));
  expect(await Promise.all(citing)).toMatchObject([{ event: three[1] }]);
  const { results } = await person("search", { text: "source.tracker.0" });
  expect(results.map(({ id }) => id)).toEqual([first.eventId]);
});

test("a cursor moves only once its whole batch is stored", async () => {
  const { workspace } = await ingesting();
  const cursor = { name: "tracker", value: "page-2" };
  const clash = sampleEvent(9, { id: three[0].id });
  expect(await refusal(ingestEvents(workspace, [...three, clash], { cursor }))).toBe(
    "KEY_CONFLICT",
  );
  expect(await workspace.ledger.log.getCursor("tracker")).toBeUndefined();
  await ingestEvents(workspace, three, { cursor });
  expect(await workspace.ledger.log.getCursor("tracker")).toBe("page-2");
});

test("two systems may use the same idempotency key, though not the same id", async () => {
  const { send } = await ingesting();
  const idempotency = { key: "1", dedupe_strategy: "source_event_id" };
  const from = (source_system, id) => sampleEvent(0, { id, source_system, idempotency });
  const { results } = await send(jsonLines([from("a", "a.1"), from("b", "b.1"), from("b", "b.2")]));
  expect(results.map(({ duplicateReason }) => duplicateReason)).toEqual([
    null,
    null,
    "idempotency_key",
  ]);
  expect(await refusal(send(jsonLines([from("c", "a.1")])))).toBe("KEY_CONFLICT");
});
