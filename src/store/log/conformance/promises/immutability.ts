import assert from "node:assert/strict";
import { readAll } from "../inspect.ts";
import { batchOf, entry, fullBatch } from "../samples.ts";
import { type Attempt, alone } from "../trial.ts";

export const immutability: Attempt[] = [
  ...(["update", "delete", "replace"] as const).map((how) =>
    alone(`${how}, straight at the engine, is refused`, async (log, { engine, place, open }) => {
      await log.append(fullBatch("evidence", 3));
      const before = await readAll(log);
      await log.close();
      for (const { position } of before) {
        assert.ok(await engine.tamper(place, how, position), `${how} at ${position} went through`);
      }
      assert.deepEqual(await readAll(await open()), before);
    }),
  ),

  alone("signatures are a set that only grows", async (log) => {
    for (const signatures of [["a"], [], ["b", "a"], ["c", "c"], ["b"]]) {
      await log.append(batchOf(entry("signed", { signatures })));
    }
    await log.append(batchOf(entry("signed twice by one key", { signatures: ["a", "a"] })));
    const sets = (await readAll(log)).map(({ signatures }) => signatures.toSorted());
    assert.deepEqual(sets, [["a", "b", "c"], ["a"]]);
  }),

  alone("a copy with another body adds no signature, which would not fit", async (log) => {
    const copy = (body: string) => ({ ...entry("retried"), body, signatures: [body] });
    await log.append(batchOf(copy("first"), copy("in the same batch")));
    await log.append(batchOf(copy("later")));
    const stored = (await readAll(log)).map(({ body, signatures }) => [body, signatures]);
    assert.deepEqual(stored, [["first", ["first"]]]);
  }),

  alone("dropping content leaves the entries and all other content", async (log) => {
    const { entries, contents } = fullBatch("evidence", 3);
    await log.append({ entries, contents });
    const before = await readAll(log);
    const hashes = contents.map(({ hash }) => hash);
    await log.dropContent([...hashes.slice(0, 2), "0".repeat(64)]);
    const left = await Promise.all(hashes.map((hash) => log.getContent(hash)));
    assert.deepEqual(left.map(Boolean), [false, false, true]);
    assert.deepEqual(await readAll(log), before);
  }),
];
