import { importSource } from "../test/support/source.js";
import { comments, signer } from "./support/comments.js";
import { copyOf, mixedLedgers } from "./support/ledgers.js";
import { interleave } from "./support/measure.js";

const { Ledger, openSqliteLog } = await importSource(
  "src/store/ledger/ledger.ts",
  "src/store/engines/sqlite/log.ts",
);

const BATCH_EVENTS = 1_000;
// Enough for a checkpoint in every round, and yet the smallest ledger stays small.
const BATCHES = 4;
const ROUNDS = 5;

export default async function ({ folder }) {
  const ledgers = (await mixedLedgers()).map((ledger) => copyOf(ledger, folder));
  const logs = await Promise.all(ledgers.map(({ store }) => openSqliteLog(store)));
  const writers = logs.map((log) => async () => {
    const ledger = new Ledger(log, signer);
    for (let n = 0; n < BATCHES; n++) await ledger.append(comments(BATCH_EVENTS));
  });
  const times = await interleave(writers, { rounds: ROUNDS });
  await Promise.all(logs.map((log) => log.close()));

  const rate = (ms) => `${Math.round(((BATCHES * BATCH_EVENTS) / ms) * 1000)}/s`;
  const [smallest, ...larger] = ledgers.map(({ size }, index) => ({
    events: size.toLocaleString("en"),
    ms: times[index],
  }));
  return larger.map(({ events, ms }) => ({
    name: `signed batches at ${events} events against ${smallest.events}`,
    ratio: smallest.ms / ms,
    atLeast: 0.67,
    detail: `${rate(ms)} against ${rate(smallest.ms)}`,
  }));
}
