import { expect, test } from "vitest";
import { readRecords } from "../../src/evidence/ingest/records.ts";
import { isBelow, readWatermark, watermark } from "../../src/evidence/ingest/schema.ts";
import { jsonLines, sampleEvent } from "../support/source-events.js";
import { openTestStore } from "../support/store.js";
import { fuzz, inPieces } from "./mutate.js";

async function readAll(body) {
  const values = [];
  for await (const { records, fault } of readRecords(body)) {
    if (fault) return { refused: fault.error.code };
    values.push(...records.map(({ value }) => value));
  }
  return { values };
}

test("records read as JSON.parse reads them, wherever the input is cut", async () => {
  const value = { id: "größe 迁😀 \uFEFF.", list: [1.5, null, true, { deep: 'a\n"b' }] };
  await fuzz(
    [jsonLines([value, value]), JSON.stringify([value, value], null, 1)],
    async (bytes, dice) => {
      const whole = await readAll([bytes]);
      expect(await readAll(inPieces(bytes, dice))).toEqual(whole);
      let parsed;
      try {
        parsed = JSON.parse(bytes.toString());
      } catch {
        return;
      }
      if (whole.values) expect(whole.values).toEqual([parsed].flat());
    },
  );
});

test("a source event is stored or refused, and the ledger stays valid", async () => {
  const { agent } = await openTestStore();
  const samples = [1, 2].map((number) => jsonLines([sampleEvent(number)]));
  const codes = await fuzz(samples, (bytes) => agent("ingest", {}, { body: [bytes] }), 150);
  expect(codes).toContain("INVALID_INPUT");
  expect((await agent("verify")).problems).toEqual([]);
});

test("any watermark can be stored and compared", async () => {
  const samples = ["-12.50", "2026-03-02T09:01:00.123456789+02:00", "0000-01-01 00:00Z", "etag"];
  await fuzz(samples, (bytes) => {
    const { value = "0" } = watermark.optional().parse(readWatermark(String(bytes))) ?? {};
    expect(isBelow(value, value)).toBe(false);
  });
});
