import { randomUUID } from "node:crypto";
import { hasCode } from "../../../base/errors.ts";
import { formats, newerFormat } from "../../../base/formats.ts";
import { whileContended } from "../../../base/retry.ts";
import type { Database } from "./database.ts";
import type { Put } from "./tables.ts";

/** What a transaction wants written, and what it then answers. */
export interface Plan<Result> {
  puts: Put[];
  position?: number;
  result: Result;
}

type Planner<Result> = (position: number) => Promise<Plan<Result>>;

/** Commits what `plan` makes of the store, and plans again whenever another commit came first. */
export type Transact = <Result>(plan: Planner<Result>) => Promise<Result>;

const overtaken = Object.assign(new Error("Another writer came first."), {
  code: "transaction_conflict",
});
const isOvertaken = (error: unknown) => hasCode(error, overtaken.code, "serialization_conflict");

/** The transactions of one log, which run one after another. */
export function transactions(db: Database): { transact: Transact; idle: () => Promise<unknown> } {
  const writer = randomUUID();
  let last: Promise<unknown> = Promise.resolve();
  return {
    transact(plan) {
      const done = last.then(() => inTurn(db, writer, plan));
      last = done.catch(() => {});
      return done;
    },
    idle: () => last,
  };
}

async function inTurn<Result>(db: Database, writer: string, plan: Planner<Result>) {
  const place = placeInQueue(db, writer);
  let attempts = 0;
  try {
    return await whileContended(isOvertaken, async () => {
      if (attempts++ > 0) await place.claim();
      if (db.isShared && (await place.isBehindAnother())) throw overtaken;
      return attempt(db, plan);
    });
  } finally {
    await place.leave();
  }
}

async function attempt<Result>(db: Database, plan: Planner<Result>): Promise<Result> {
  const head = await db.head();
  if (head.format > formats.jazz.current) throw newerFormat("jazz", head.format, db.name);
  const { puts, position = head.position, result } = await plan(head.position);
  if (puts.length > 0) {
    const row = { ...head, commits: head.commits + 1, position };
    await db.commit(head.commits, [...puts, { table: "head", row }]);
  } else if ((await db.head()).commits !== head.commits) {
    // Even a refusal must rest on one state of the store, not on parts of two.
    throw overtaken;
  }
  return result;
}

// How long a writer that crashed in the queue can hold up the others.
const CLAIM_MS = 10_000;

/**
 * A place in the queue for one commit. Without it, quick writers overtake a slow one for ever.
 * It is only advisory: the head row alone decides which commit wins.
 */
function placeInQueue(db: Database, writer: string) {
  const since = Date.now();
  let until = 0;
  const publish = () => db.put({ table: "turns", row: { name: writer, since, until } });

  return {
    async isBehindAnother(): Promise<boolean> {
      const claims = await db.select("turns", { where: { until: { gt: Date.now() } } });
      return claims.some((claim) => claim.name !== writer && claim.since < since);
    },
    async claim(): Promise<void> {
      if (until - Date.now() > CLAIM_MS / 2) return;
      until = Date.now() + CLAIM_MS;
      await publish();
    },
    /** Never fails, since the commit stands either way and the claim lapses by itself. */
    async leave(): Promise<void> {
      if (until < Date.now()) return;
      until = 0;
      await publish().catch(() => {});
    },
  };
}
