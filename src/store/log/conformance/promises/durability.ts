import assert from "node:assert/strict";
import { crashWhileWriting } from "../crash.ts";
import { extentOf, readAll } from "../inspect.ts";
import { batchOf, content, entry, fullBatch, times } from "../samples.ts";
import { type Attempt, alone } from "../trial.ts";

const CRASHES = 6;

export const durability: Attempt[] = [
  alone("entries, content, cursors and tags survive a reopening", async (log, { open }) => {
    const batch = fullBatch("kept", 3);
    const apart = content("put ahead of its batch");
    await log.putContent([apart]);
    await log.append(batch);
    const before = await readAll(log);
    await log.close();

    const reopened = await open();
    assert.deepEqual(await readAll(reopened), before);
    assert.equal(await extentOf(reopened, batch), "all");
    assert.ok(await reopened.getContent(apart.hash));
    const stale = { entries: [entry("stale")], guard: { tags: ["kept"], after: 0 } };
    await assert.rejects(reopened.append(stale), { code: "GUARD_FAILED" });
  }),

  alone("closing waits for the writes in flight, and may be repeated", async (log, { open }) => {
    const writes = times(10, (n) => log.append(batchOf(entry(`write ${n}`))));
    await Promise.all([...writes, log.close()]);
    await log.close();
    assert.equal((await readAll(await open())).length, writes.length);
  }),

  {
    name: "what was acknowledged survives SIGKILL, no batch is torn, and no clean-up is needed",
    async run(trial) {
      const crashes = [];
      for (let n = 0; n < CRASHES; n++) crashes.push(await crashWhileWriting(trial, `crash ${n}`));
      const log = await trial.open();
      for (const batch of crashes.flatMap(({ acknowledged }) => acknowledged)) {
        assert.equal(await extentOf(log, batch), "all", `${batch.cursor.name} was lost`);
      }
      for (const batch of crashes.flatMap(({ inFlight }) => inFlight)) {
        assert.notEqual(await extentOf(log, batch), "some", `${batch.cursor.name} is torn`);
      }
    },
  },

  {
    name: "a writer carries on while others are killed beside it",
    sharesStore: true,
    async run(trial) {
      const log = await trial.open();
      for (let crash = 0; crash < CRASHES / 2; crash++) {
        const own = fullBatch(`survivor ${crash}`, 2);
        const { acknowledged } = await crashWhileWriting(trial, `crash ${crash}`);
        await log.append(own);
        for (const batch of [...acknowledged, own]) assert.equal(await extentOf(log, batch), "all");
      }
    },
  },
];
