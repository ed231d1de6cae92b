import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { testData } from "../../../test/support/folders.js";
import { openTestStore } from "../../../test/support/store.js";
import { sourceEvent, trigger } from "./schema.ts";
import { ingestEvents } from "./store.ts";

function samples(folder, pattern) {
  if (!testData) return [];
  return readdirSync(join(testData, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => [name, JSON.parse(readFileSync(join(testData, folder, name), "utf8"))]);
}

const verdict = ({ created, duplicateReason, watermarkStatus }) => ({
  created,
  duplicate_reason: duplicateReason,
  watermark_status: watermarkStatus,
});

describe.skipIf(!testData)("the shared data", () => {
  test.for(samples("ingest-cases", /\.json$/))("%s", async ([, { events, expected }]) => {
    const parsed = events.map((event) => sourceEvent.parse(event));
    const together = await ingestEvents((await openTestStore()).workspace, parsed);
    expect(together.map(verdict)).toEqual(expected);

    const { workspace } = await openTestStore();
    const apart = [];
    for (const event of parsed) apart.push(...(await ingestEvents(workspace, [event])));
    expect(apart).toEqual(together);
  });

  test("every source event and trigger of the traces passes its schema unchanged", () => {
    const events = samples("state-system/traces", /source-.*\.json$/);
    const packets = samples("state-system/traces", /review-packet\.json$/);
    expect(Math.min(events.length, packets.length)).toBeGreaterThan(0);
    for (const [, event] of events) expect(sourceEvent.parse(event)).toEqual(event);
    for (const [, packet] of packets) expect(trigger.parse(packet.trigger)).toEqual(packet.trigger);
  });
});
