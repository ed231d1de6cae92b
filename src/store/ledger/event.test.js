import { describe, expect, test } from "vitest";
import { fromEntry, logKey, sealEvent, toEntry } from "./event.ts";

const draft = {
  type: "issue.moved",
  subject: "launch",
  actor: "source:tracker",
  source: "tracker",
  key: "42",
  occurredAt: "2026-01-05T09:00:00.000Z",
  payload: { title: "größe", n: 1 },
};
const event = sealEvent(draft);
const sealedWith = (change) => sealEvent({ ...draft, ...change });

describe("an event's identity", () => {
  test("is what another implementation works out from docs/store.md", () => {
    expect(event.factHash).toBe("a42635b80fa487ed1a4b8bdfd11bad26d7a0a8584f7b0d891fabbf72cd4f1090");
    expect(event.id).toBe("bd699f08291e96f4090955eaed884cc892cec69e311358275d893d05a9d4b8b3");
  });

  test("ignores its time and the order of its fields", () => {
    const retry = sealedWith({ occurredAt: "2027", payload: { n: 1, title: "größe" } });
    expect(retry.id).toBe(event.id);
  });

  test.for(["type", "subject", "actor", "payload"])("has its %s in the fact", (field) => {
    const other = sealedWith({ [field]: "other" });
    expect(other.factHash).not.toBe(event.factHash);
    expect(other.id).not.toBe(event.id);
    expect(logKey(other)).toBe(logKey(event));
  });

  test.for([{ source: "mail" }, { key: "43" }, { source: "tracker4", key: "2" }])(
    "differs for the same fact seen as %o",
    (change) => {
      const other = sealedWith(change);
      expect(other.factHash).toBe(event.factHash);
      expect(other.id).not.toBe(event.id);
      expect(logKey(other)).not.toBe(logKey(event));
    },
  );
});

describe("a stored record", () => {
  const { tags: _, ...entry } = toEntry(event, []);
  const local = { position: 7, recordedAt: "2026-01-06T00:00:00.000Z" };
  const read = (body) => fromEntry({ ...entry, ...local, body });

  test("reads back as its event, with the local bookkeeping", () => {
    expect(read(entry.body)).toEqual({ ...event, ...local, signatures: [] });
  });

  test("of a newer format is named, whatever its shape", () => {
    const named = { id: event.id, position: 7, unreadable: "newer", format: 2 };
    expect(read('{"format":2,"secret":"x"}')).toEqual(named);
  });

  test.for(["", "{", "null", '{"format":1}', '{"format":"1"}'])("holding %j is invalid", (body) => {
    expect(read(body)).toEqual({ id: event.id, position: 7, unreadable: "invalid" });
  });
});
