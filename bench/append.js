import { closeSync, fdatasyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { importSource } from "../test/support/source.js";
import { comments, REMARK, signer } from "./support/comments.js";
import { openEmmett } from "./support/emmett.js";
import { interleave } from "./support/measure.js";

const { Ledger, openSqliteLog } = await importSource(
  "src/store/ledger/ledger.ts",
  "src/store/engines/sqlite/log.ts",
);

const WRITERS = 64;
// Enough that every round pays for its share of checkpoints.
const EVENTS = WRITERS * 16;

export default async function ({ folder }) {
  const samples = comments(EVENTS).events.map(({ event }) => event);
  const line = `${JSON.stringify(samples[0])}${REMARK}\n`;
  const file = openSync(join(folder, "bare"), "a");
  const log = await openSqliteLog(join(folder, "store"));
  const peer = await openEmmett(join(folder, "emmett.sqlite"));
  const write = async (count, ledger = new Ledger(log, signer)) => {
    for (let n = 0; n < count; n++) await ledger.append(comments(1));
  };
  // It gets the same words, and is spared hashing and signing.
  const writeToPeer = async () => {
    for (const { type, subject, actor, payload } of samples) {
      await peer.append(`proposal-${subject}`, [
        { type, data: { ...payload, actor, body: REMARK } },
      ]);
    }
  };

  const { bare, unsigned, single, shared, emmett } = await interleave(
    {
      bare() {
        for (let n = 0; n < EVENTS; n++) {
          writeSync(file, line);
          fdatasyncSync(file);
        }
      },
      single: () => write(EVENTS),
      unsigned: () => write(EVENTS, new Ledger(log)),
      shared() {
        const ledger = new Ledger(log, signer);
        return Promise.all(Array.from({ length: WRITERS }, () => write(EVENTS / WRITERS, ledger)));
      },
      ...(peer && { emmett: writeToPeer }),
    },
    { rounds: 11 },
  );
  closeSync(file);
  peer?.close();
  await log.close();

  const rate = (ms) => `${Math.round((EVENTS / ms) * 1000)}/s`;
  const row = (name, ms, [other, otherMs], atLeast) => ({
    name: `signed, durable appends, ${name}`,
    ratio: otherMs / ms,
    atLeast,
    detail: `${rate(ms)}; ${other} ${rate(otherMs)}`,
  });
  return [
    row("one writer", single, ["write + fdatasync", bare], 0.6),
    {
      ...row("against Emmett", single, ["Emmett", emmett], 1.5),
      ...(!peer && { skipped: "Emmett's driver, sqlite3, needs a C++ compiler and Python" }),
    },
    row(`${WRITERS} writers`, shared, ["write + fdatasync", bare], 3),
    row("against unsigned", single, ["unsigned", unsigned], 0.75),
  ];
}
