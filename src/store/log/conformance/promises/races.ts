import assert from "node:assert/strict";
import { idsOf, readAll, soleWinner, unlessRefused } from "../inspect.ts";
import { batchOf, entry, times } from "../samples.ts";
import { type Attempt, racing } from "../trial.ts";

const ROUNDS = 12;

export const races: Attempt[] = [
  ...racing("of rivals with the same observation, one creates it", async (rivals, log) => {
    const facts = times(ROUNDS, (round) => entry(`observation ${round}`));
    for (const fact of facts) {
      const results = (await Promise.all(rivals.map((it) => it.append(batchOf(fact))))).flat();
      soleWinner(results.map(({ created }) => created));
      const stored = await log.findById(fact.id);
      for (const { position } of results) assert.equal(position, stored?.position);
    }
    assert.deepEqual(idsOf(await readAll(log)), idsOf(facts));
  }),

  ...racing("of rivals with different facts under one key, one is stored", async (rivals, log) => {
    for (let round = 0; round < ROUNDS; round++) {
      const factOf = (rival: number) => entry(`key ${round}`, { body: `{"rival":${rival}}` });
      const results = await Promise.all(
        rivals.map((it, n) => unlessRefused("KEY_CONFLICT", it.append(batchOf(factOf(n))))),
      );
      const { id, key } = factOf(soleWinner(results));
      assert.equal((await log.findByKey(key))?.id, id);
    }
    assert.equal((await readAll(log)).length, ROUNDS);
  }),

  ...racing("rivals with entries of their own lose none", async (rivals, log) => {
    const sent = await Promise.all(
      rivals.flatMap((rival, n) =>
        times(ROUNDS, async (round) => {
          const fact = entry(`rival ${n} round ${round}`);
          const [result] = await rival.append(batchOf(fact));
          return [fact.id, result?.position] as const;
        }),
      ),
    );
    const stored = (await readAll(log)).map(({ id, position }) => [id, position] as const);
    assert.equal(stored.length, sent.length);
    assert.deepEqual(new Map(stored), new Map(sent));
  }),
];
