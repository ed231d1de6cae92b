import assert from "node:assert/strict";
import { extentOf, idsOf, readAll } from "../inspect.ts";
import { batchOf, content, entry, fullBatch } from "../samples.ts";
import { type Attempt, alone } from "../trial.ts";

const fact = entry("observation");
const otherFact = entry("observation", { body: '{"other":true}' });

export const identity: Attempt[] = [
  alone("an entry sent twice is stored once, and the first copy stays", async (log) => {
    assert.deepEqual(await log.append(batchOf(fact)), [{ position: 1, created: true }]);
    const first = await readAll(log);
    const retry = { ...fact, body: '{"sent":"later"}', arrival: "a peer" };
    assert.deepEqual(await log.append(batchOf(retry)), [{ position: 1, created: false }]);
    assert.deepEqual(await readAll(log), first);
  }),

  alone("a batch may mix stored, new and repeated entries", async (log) => {
    await log.append(batchOf(fact));
    const fresh = entry("fresh");
    const results = await log.append(batchOf(fresh, fact, fresh));
    const position = await log.head();
    assert.deepEqual(results, [
      { position, created: true },
      { position: 1, created: false },
      { position, created: false },
    ]);
    assert.deepEqual(idsOf(await readAll(log)), [fact.id, fresh.id]);
  }),

  alone("another fact under a stored key is refused, with its whole batch", async (log) => {
    await log.append(batchOf(fact));
    const batch = fullBatch("neighbours", 2);
    await assert.rejects(log.append({ ...batch, entries: [...batch.entries, otherFact] }), {
      code: "KEY_CONFLICT",
    });
    assert.equal(await extentOf(log, batch), "nothing");
    assert.deepEqual(idsOf(await readAll(log)), [fact.id]);
  }),

  alone("two facts under one key in one batch are refused", async (log) => {
    await assert.rejects(log.append(batchOf(fact, otherFact)), { code: "KEY_CONFLICT" });
    assert.equal(await log.head(), 0);
  }),

  alone("an import keeps both facts, and the key still finds the first", async (log) => {
    await log.append(batchOf(fact));
    await log.append({ entries: [otherFact, fact], keepConflicts: true });
    assert.deepEqual(idsOf(await readAll(log)), [fact.id, otherFact.id]);
    assert.equal((await log.findByKey(fact.key))?.id, fact.id);
    assert.equal((await log.append(batchOf(otherFact)))[0]?.created, false);
  }),

  alone("hashes that differ only in their last digit are told apart", async (log) => {
    const twins = ["0", "1"].map((digit) => digit.padStart(64, "f"));
    for (const hash of twins) {
      assert.equal(await log.findById(hash), undefined);
      assert.equal(await log.findByKey(hash), undefined);
      assert.equal(await log.getContent(hash), undefined);
      await log.append({
        entries: [entry(hash, { id: hash, key: hash })],
        contents: [{ ...content(hash), hash }],
      });
    }
    assert.deepEqual(idsOf(await readAll(log)), twins);
  }),

  alone("a replay does not bring back erased content", async (log) => {
    const secret = content("a secret");
    const batch = { entries: [fact], contents: [secret] };
    await log.append(batch);
    await log.dropContent([secret.hash]);
    await log.append(batch);
    assert.equal(await log.getContent(secret.hash), undefined);
  }),
];
