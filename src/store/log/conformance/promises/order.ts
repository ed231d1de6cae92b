import assert from "node:assert/strict";
import { setImmediate as nextTurn } from "node:timers/promises";
import { idsOf, readAll } from "../inspect.ts";
import { batchOf, entry, fullBatch, times } from "../samples.ts";
import { type Attempt, alone, racing } from "../trial.ts";

const SLOW_BATCHES = 6;
const PATIENCE_MS = 20_000;

export const order: Attempt[] = [
  alone("pages of any size give every entry once, in the order written", async (log) => {
    assert.equal(await log.head(), 0);
    const entries = times(12, (n) => entry(`entry ${n}`));
    await log.append({ entries: entries.slice(0, 7) });
    const results = await log.append({ entries: entries.slice(7) });
    for (const size of [1, 5, 12, 13]) {
      assert.deepEqual(idsOf(await readAll(log, size)), idsOf(entries));
    }
    assert.equal(await log.head(), results.at(-1)?.position);
  }),

  // An engine that numbers entries before it commits them lets a fast writer overtake a slow one.
  ...racing("a reader that follows slow and fast writers misses nothing", async (rivals, log) => {
    let slowBatches = 0;
    let writing = true;
    const writers = Promise.all(
      rivals.map(async (rival, n) => {
        for (let round = 0; writing && slowBatches < SLOW_BATCHES; round++) {
          const name = `rival ${n} round ${round}`;
          await rival.append(n === 0 ? fullBatch(name, 60, 10_000) : batchOf(entry(name)));
          if (n === 0) slowBatches++;
          else await nextTurn();
        }
      }),
    ).finally(() => (writing = false));

    const followed: string[] = [];
    async function follow(): Promise<void> {
      for (let position = 0, caughtUp = false; !caughtUp; await nextTurn()) {
        const wasWriting = writing;
        const head = await log.head();
        const page = await log.read(position, 1_000);
        assert.ok(page.length > 0 || head <= position, "the head is ahead of what can be read");
        followed.push(...idsOf(page));
        position = page.at(-1)?.position ?? position;
        caughtUp = !wasWriting && page.length === 0;
      }
    }

    await Promise.all([writers, follow()]);
    assert.deepEqual(followed, idsOf(await readAll(log)));
  }),

  ...racing("a waiting reader is woken by a write", async (rivals, log) => {
    for (const [n, rival] of rivals.entries()) {
      const position = await log.head();
      const patience = AbortSignal.timeout(PATIENCE_MS);
      await Promise.all([log.changed(position, patience), rival.append(batchOf(entry(`${n}`)))]);
      await log.changed(position, patience);
      assert.ok(!patience.aborted, "the reader slept through a write");
    }
  }),

  alone("a waiting reader is released by its signal", async (log) => {
    const stop = new AbortController();
    const waiting = log.changed(0, stop.signal);
    stop.abort();
    await assert.doesNotReject(waiting);
    await assert.doesNotReject(log.changed(0, stop.signal));
  }),
];
