import assert from "node:assert/strict";
import { sha256 } from "../../../../base/hash.ts";
import type { Entry } from "../../port.ts";
import { readAll } from "../inspect.ts";
import { batchOf, content, entry, times } from "../samples.ts";
import { type Attempt, alone } from "../trial.ts";

// Each of these changes in an engine that parses, trims or normalises what it is given.
const BODIES = [
  '{"z":1,  "a":1.0, "z":1e400, "big":12345678901234567890}',
  '{"escaped":"\\u0000 \\ud800 \\/ \\u00e9"}',
  '{"text":"é e\u0301 数据库 👩‍💻 \u2028"}',
  "\ufeff not JSON at all'; --\r\n\t ",
  "",
  JSON.stringify({ long: "x".repeat(1_000_000) }),
];

const BYTES = [
  Buffer.alloc(0),
  Buffer.from([0]),
  Buffer.from("before\0after\r\n"),
  Buffer.from(times(256, (n) => 255 - n)),
  Buffer.alloc(5_000_000, "\0large\xff", "latin1"),
];

const evidenceIn = ({ id, key, body, signatures, arrival }: Omit<Entry, "tags">) => ({
  id,
  key,
  body,
  signatures,
  arrival,
});

export const fidelity: Attempt[] = [
  alone("entries come back exactly, by every path", async (log, { open }) => {
    const entries = [
      ...BODIES.map((body, n) => entry(`body ${n}`, { body })),
      entry("imported", { signatures: ['{"sig":"a,b\\"}'], arrival: "a peer" }),
    ];
    await log.append({ entries });
    await log.close();

    const reopened = await open();
    const stored = await readAll(reopened);
    assert.deepEqual(stored.map(evidenceIn), entries.map(evidenceIn));
    for (const found of stored) {
      assert.equal(new Date(found.recordedAt).toISOString(), found.recordedAt);
      assert.deepEqual(await reopened.findById(found.id), found);
      assert.deepEqual(await reopened.findByKey(found.key), found);
    }
  }),

  alone("content comes back exactly: empty, with NUL, not text, large", async (log) => {
    const contents = BYTES.map(content);
    const ways = [
      () => log.putContent([...contents, ...contents]),
      () => log.append({ entries: [entry("with content")], contents }),
    ];
    for (const store of ways) {
      await store();
      for (const { hash } of contents) {
        const bytes = await log.getContent(hash);
        assert.equal(bytes && sha256(bytes), hash);
      }
      await log.dropContent(contents.map(({ hash }) => hash));
    }
  }),

  alone("content is the bytes in view, and the first copy stays", async (log) => {
    const { hash } = content("middle");
    const bytes = new TextEncoder().encode("the middle part").subarray(4, 10);
    await log.putContent([{ hash, bytes }]);
    await log.putContent([{ hash, bytes: Buffer.from("an impostor") }]);
    assert.equal(Buffer.from((await log.getContent(hash)) ?? []).toString(), "middle");
  }),

  alone("a replica that is fed in another order holds the same evidence", async (log, trial) => {
    const entries = times(40, (n) => entry(`fact ${n}`, { tags: [`subject ${n % 3}`] }));
    await log.append({ entries });
    const left = [...entries];
    const replica = await trial.engine.open(await trial.engine.newPlace());
    try {
      while (left.length > 0) {
        await replica.append(batchOf(...left.splice(trial.random(left.length), 3).reverse()));
      }
      const [ours, theirs] = await Promise.all(
        [log, replica].map(async (side) => new Set((await readAll(side)).map(evidenceIn))),
      );
      assert.deepEqual(theirs, ours);
    } finally {
      await replica.close();
    }
  }),
];
