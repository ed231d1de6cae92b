import pg from "pg";
import { hasPostgres, startPostgres } from "../test/support/postgres.js";
import { importSource } from "../test/support/source.js";
import { comments, REMARK, signer } from "./support/comments.js";
import { interleave } from "./support/measure.js";

const { openPostgresLog, toEntry } = await importSource(
  "src/store/ledger/event.ts",
  "src/store/engines/postgres/log.ts",
);

const WRITERS = 64;
const EVENTS = WRITERS * 4;
const ROUNDS = 9;

async function signedBatch() {
  const { events, contents } = comments(1);
  const [{ event, tags }] = events;
  return { entries: [toEntry(event, tags, await signer(event))], contents };
}

export default async function () {
  if (!hasPostgres) return [{ name: "PostgreSQL appends", skipped: "PostgreSQL is not installed" }];
  const server = await startPostgres({ durable: true });
  try {
    return await compare(await server.newDatabase());
  } finally {
    await server.remove();
  }
}

async function compare(url) {
  const log = await openPostgresLog(url);
  const client = new pg.Client(url);
  await client.connect();
  await client.query("CREATE TABLE plain (position bigserial PRIMARY KEY, body text)");

  // Sealed beforehand, so that both sides are timed on storing alone.
  const supply = await Promise.all(Array.from({ length: 3 * (ROUNDS + 1) * EVENTS }, signedBatch));
  const repeat = async (count, store) => {
    for (let n = 0; n < count; n++) await store(supply.pop());
  };
  const insert = ({ entries: [{ body, signatures }] }) =>
    client.query("INSERT INTO plain (body) VALUES ($1)", [body + signatures[0] + REMARK]);
  const { plain, single, shared } = await interleave(
    {
      plain: () => repeat(EVENTS, insert),
      single: () => repeat(EVENTS, log.append),
      shared: () =>
        Promise.all(Array.from({ length: WRITERS }, () => repeat(EVENTS / WRITERS, log.append))),
    },
    { rounds: ROUNDS },
  );
  await Promise.all([log.close(), client.end()]);

  const rate = (ms) => `${Math.round((EVENTS / ms) * 1000)}/s`;
  const row = (name, ms) => ({
    name,
    ratio: plain / ms,
    atLeast: 0.6,
    detail: `${rate(ms)}; plain committed INSERT ${rate(plain)}`,
  });
  return [
    row("PostgreSQL appends, one writer", single),
    row(`PostgreSQL appends, ${WRITERS} writers`, shared),
  ];
}
