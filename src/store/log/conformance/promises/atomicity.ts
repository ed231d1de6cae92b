import assert from "node:assert/strict";
import { extentOf, readAll, unlessRefused } from "../inspect.ts";
import { batchOf, entry, fullBatch } from "../samples.ts";
import { type Attempt, alone } from "../trial.ts";

const MOST_STEPS = 500;

export const atomicity: Attempt[] = [
  alone("a failure at any step leaves all of a batch or nothing", async (log, trial) => {
    for (let step = 1; step <= MOST_STEPS; step++) {
      const batch = fullBatch(`step ${step}`, 3);
      const guard = { tags: [batch.cursor.name], after: await log.head() };
      let acknowledged = false;
      const struck = await trial.engine.failAtStep(trial.place, step, async () => {
        const [outcome] = await Promise.allSettled([log.append({ ...batch, guard })]);
        acknowledged = outcome.status === "fulfilled";
      });

      // A fault after the commit may hide a success, but none may fake one.
      const extent = await extentOf(log, batch);
      assert.notEqual(extent, "some", `a fault at step ${step} left part of a batch`);
      if (acknowledged || !struck) assert.equal(extent, "all", `step ${step} lost the batch`);
      const tagsUnmoved = await unlessRefused("GUARD_FAILED", log.append({ entries: [], guard }));
      assert.equal(Boolean(tagsUnmoved), extent === "nothing", `step ${step} parted the tags`);

      await log.append({ ...batch, guard });
      assert.equal(await extentOf(log, batch), "all", `the retry after step ${step} fell short`);
      assert.equal((await readAll(log)).length, step * batch.entries.length);
      if (!struck) return assert.ok(step > 1, "failAtStep injected no fault at all");
    }
    assert.fail(`failAtStep still struck at step ${MOST_STEPS}`);
  }),

  alone("a refused batch stores nothing, and spares the batches beside it", async (log) => {
    await log.append(batchOf(entry("earlier", { tags: ["subject"] })));
    const guard = { tags: ["subject"], after: 0 };
    const batches = [fullBatch("a", 2), { ...fullBatch("b", 2), guard }, fullBatch("c", 2)];
    await Promise.all(batches.map((batch) => unlessRefused("GUARD_FAILED", log.append(batch))));
    const extents = await Promise.all(batches.map((batch) => extentOf(log, batch)));
    assert.deepEqual(extents, ["all", "nothing", "all"]);
  }),
];
