import assert from "node:assert/strict";
import type { Batch } from "../../port.ts";
import { readAll, soleWinner, unlessRefused } from "../inspect.ts";
import { batchOf, entry } from "../samples.ts";
import { type Attempt, alone, racing } from "../trial.ts";

const ROUNDS = 12;
const refused = { code: "GUARD_FAILED" };

/** A write to the records that `tags` name, by someone who read them at `after`. */
function change(name: string, tags: string[], after: number): Batch {
  return {
    entries: tags.map((tag) => entry(`${name} ${tag}`, { tags: [tag] })),
    guard: { tags, after },
  };
}

export const guards: Attempt[] = [
  alone("a guard fails only if one of its own tags saw a later entry", async (log) => {
    await log.append(change("first", ["plan"], 0));
    const read = await log.head();
    await log.append(change("unrelated", ["plans", "Plan", "pla%"], 0));
    await log.append(change("second", ["plan"], read));
    await assert.rejects(log.append(change("stale", ["plan"], read)), refused);
    await assert.rejects(log.append(change("stale", ["a", "plan", "z"], read)), refused);
    await log.append(change("fresh", ["a", "plan", "z"], await log.head()));
  }),

  alone("every tag of an entry counts, with or without a guard of its own", async (log) => {
    const tags = ["one", "two", "two", "größe 数据"];
    await log.append(batchOf(entry("unguarded", { tags })));
    for (const tag of tags) await assert.rejects(log.append(change("stale", [tag], 0)), refused);
  }),

  alone("a replay passes its guard and moves no tag; a partial one does not pass", async (log) => {
    const first = change("first", ["plan"], 0);
    await log.append(first);
    await log.append(change("second", ["plan"], await log.head()));
    const read = await log.head();
    assert.deepEqual(await log.append(first), [{ position: 1, created: false }]);
    const extended = { ...first, entries: [...first.entries, entry("extra")] };
    await assert.rejects(log.append(extended), refused);
    await log.append(change("third", ["plan"], read));
  }),

  ...racing("of rival changes on one base, one wins", async (rivals, log) => {
    for (let round = 0; round < ROUNDS; round++) {
      const base = await log.head();
      const results = rivals.map((rival, n) =>
        unlessRefused(refused.code, rival.append(change(`${round} ${n}`, ["plan"], base))),
      );
      soleWinner(await Promise.all(results));
    }
    assert.equal((await readAll(log)).length, ROUNDS);
  }),

  ...racing("of commits that span overlapping records, one wins whole", async (rivals, log) => {
    // Any two of these pairs overlap, and they name their records in clashing orders.
    const records = 3;
    for (let round = 0; round < ROUNDS; round++) {
      const base = await log.head();
      const results = rivals.map((rival, n) => {
        const pair = [n, n + 1].map((index) => `record ${index % records}`);
        return unlessRefused(refused.code, rival.append(change(`${round} ${n}`, pair, base)));
      });
      soleWinner(await Promise.all(results));
    }
    assert.equal((await readAll(log)).length, ROUNDS * 2);
  }),
];
