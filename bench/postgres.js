import { randomUUID } from "node:crypto";
import pg from "pg";
import { hasPostgres, startPostgres } from "../test/support/postgres.js";
import { importSource } from "../test/support/source.js";
import { interleave } from "./support/measure.js";

const { openPostgresLog, sealEvent, sealText, sha256, toEntry } = await importSource(
  "src/base/hash.ts",
  "src/ledger/content.ts",
  "src/ledger/event.ts",
  "src/engines/postgres/log.ts",
);

const WRITERS = 64;
const EVENTS = WRITERS * 4;
const ROUNDS = 9;
const REMARK = "This retry has no cap, so a dead server would keep the worker busy for ever. ";
const SIGNATURE = "s".repeat(200);

/** A signed comment with its text, under its proposal's tag. */
function comment(n) {
  const request = randomUUID();
  const proposalId = sha256(`proposal ${n % 50}`);
  const body = sealText(REMARK.repeat(2), request);
  const event = sealEvent({
    type: "comment.added",
    subject: proposalId,
    actor: "person:reviewer@example.com",
    source: "action",
    key: sha256(request),
    occurredAt: new Date().toISOString(),
    payload: { revisionId: proposalId, body: body.ref },
  });
  return { entries: [toEntry(event, [proposalId], [SIGNATURE])], contents: [body] };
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
  const supply = Array.from({ length: 3 * (ROUNDS + 1) * EVENTS }, (_, n) => comment(n));
  const repeat = async (count, store) => {
    for (let n = 0; n < count; n++) await store(supply.pop());
  };
  const insert = ({ entries: [{ body }] }) =>
    client.query("INSERT INTO plain (body) VALUES ($1)", [body + SIGNATURE + REMARK.repeat(2)]);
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
