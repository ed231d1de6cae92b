import { randomBytes, sign } from "node:crypto";
import { expect, test } from "vitest";
import { historyOf } from "../../base/formats.ts";
import { keyFromSeed } from "./did-key.ts";
import { isIntact, sealEvent, toEntry } from "./event.ts";
import { checkSignatures, signEvent } from "./signature.ts";
import { upgraded } from "./upgrade.ts";

/** A format that exists only here: 2 to 3 renames a field, and 3 to 4 makes it a list. */
const FORMAT = { holds: "", current: 4, oldestReadable: 2, oldestMigratable: 2 };
const STEPS = [
  ({ type, payload }) => ({ type, payload: { step: payload.stage.trim() } }),
  ({ payload }) => ({ type: "issue.stepped", payload: { steps: [payload.step] } }),
];
const history = historyOf("event", STEPS, FORMAT);
const { did, privateKey } = keyFromSeed(randomBytes(32));

async function stored(format, type, payload) {
  const identity = { subject: "launch", actor: "source:tracker", source: "tracker", key: "42" };
  const event = { ...sealEvent({ ...identity, type, payload, occurredAt: "2026" }), format };
  const signature = await signEvent(event, { did, sign: (bytes) => sign(null, bytes, privateKey) });
  const { tags: _, ...entry } = toEntry(event, [], [signature]);
  return { ...entry, position: 7, recordedAt: "2026" };
}

test.each([
  ["the oldest", 2, "issue.moved", { stage: "done" }],
  ["an intermediate", 3, "issue.moved", { step: "done" }],
  ["the current", 4, "issue.stepped", { steps: ["done"] }],
])(
  "an event of %s format reads as today's, and keeps its hashes and signature",
  async (_, ...written) => {
    const entry = await stored(...written);
    const event = upgraded(entry, history);
    expect([event.id, event.type, event.payload]).toEqual([
      entry.id,
      "issue.stepped",
      { steps: ["done"] },
    ]);
    expect(isIntact(event)).toBe(true);
    expect(await checkSignatures(event)).toMatchObject([{ verifies: true }]);
    expect(upgraded(entry, history)).toEqual(event);
    expect(JSON.parse(toEntry(event, []).body)).toMatchObject(JSON.parse(entry.body));
  },
);

test.each([
  ["from the future", 5, { stage: "private" }, "newer"],
  ["too old", 1, { stage: "private" }, "outdated"],
  ["on which a step fails", 2, { stage: ["private"] }, "outdated"],
  ["with an impossible format", 0, { stage: "private" }, "invalid"],
])("an event %s is named, and not shown", async (_, format, payload, unreadable) => {
  const entry = await stored(format, "issue.moved", payload);
  const record = upgraded(entry, history);
  expect(record).toMatchObject({ id: entry.id, position: 7, unreadable });
  expect(JSON.stringify(record)).not.toContain("private");
});

test("a history with a step missing is refused", () => {
  expect(() => historyOf("event", STEPS.slice(1), FORMAT)).toThrow("needs 2 migrations");
});
