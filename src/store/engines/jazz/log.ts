import { setTimeout as sleep } from "node:timers/promises";
import { lookup, sharedCommits } from "../../log/batcher.ts";
import type { Batch, Log, StoredEntry } from "../../log/port.ts";
import { parseAddress } from "./address.ts";
import { planAppends } from "./append.ts";
import { Database } from "./database.ts";
import type { Put, Rows } from "./tables.ts";
import { findJazz, jazzThread } from "./thread.ts";
import { type Transact, transactions } from "./transact.ts";

const POLL_MS = 250;

/** The store at `jazz:<folder>` or `jazz:https://host/<app id>`, created on first use. */
export async function openJazzLog(location: string, installFolder: string): Promise<Log> {
  const db = await Database.open(parseAddress(location), jazzThread(findJazz(installFolder)));
  const { transact, idle } = transactions(db);
  const commits = sharedCommits((batches) =>
    transact((position) => planAppends(db, batches, position)),
  );
  const findContent = lookup("name", (hashes) => db.named("contents", hashes));
  const head = async () => (await db.head()).position;

  async function append(batch: Batch) {
    const outcome = await commits.submit(batch);
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  return {
    append,
    ...leases(db, transact),
    read: async (after, limit) =>
      entriesIn(await db.select("entries", { where: { position: { gt: after } }, limit })),
    head,
    async changed(position, signal) {
      while (!signal.aborted && (await head()) <= position) await sleep(POLL_MS);
    },
    findById: lookup("id", async (ids) => entriesIn(await db.named("entries", ids))),
    findByKey: lookup("key", async (keys) =>
      entriesIn(await db.select("entries", { where: { key: { in: keys } } })),
    ),

    async putContent(contents) {
      await Promise.all(contents.map((content) => append({ entries: [], contents: [content] })));
    },
    async getContent(hash) {
      const row = await findContent(hash);
      return row?.isDropped ? undefined : row?.bytes;
    },
    // Jazz keeps the bytes in the row's history, and has no way to give them up.
    dropContent: (hashes) =>
      transact(async () => {
        const stored = await db.named("contents", hashes, ["name"]);
        const dropped = { bytes: new Uint8Array(), isDropped: true };
        const puts = stored.map(
          ({ name }): Put => ({ table: "contents", row: { name, ...dropped } }),
        );
        return { puts, result: undefined };
      }),

    getCursor: async (name) => (await db.named("cursors", [name]))[0]?.value,

    async close() {
      await commits.idle();
      await idle();
      await db.close();
    },
  };
}

function entriesIn(rows: Rows["entries"][]): StoredEntry[] {
  return rows
    .map(({ name, body, arrival, ...row }) => ({
      ...row,
      id: name,
      body: Buffer.from(body).toString(),
      ...(arrival !== null && { arrival }),
    }))
    .sort((a, b) => a.position - b.position);
}

/** Jazz has no server clock, so each client uses its own. */
function leases(
  db: Database,
  transact: Transact,
): Pick<Log, "acquireLease" | "releaseLease" | "heldLeases"> {
  return {
    acquireLease: (name, holder, ttlMs) =>
      transact(async () => {
        const [held] = await db.named("leases", [name]);
        const isRenewal = held?.holder === holder;
        if (held && !isRenewal && held.expiresAt > Date.now()) {
          return { puts: [], result: undefined };
        }
        const lease = { name, holder, fence: (held?.fence ?? 0) + (isRenewal ? 0 : 1) };
        const row = { ...lease, expiresAt: Date.now() + ttlMs };
        return { puts: [{ table: "leases", row }], result: lease };
      }),

    // The row stays, so that the next grant's fence is higher.
    releaseLease: ({ name, fence }) =>
      transact(async () => {
        const [held] = await db.named("leases", [name]);
        const row = { name, holder: null, fence, expiresAt: 0 };
        return { puts: held?.fence === fence ? [{ table: "leases", row }] : [], result: undefined };
      }),

    async heldLeases(prefix) {
      const rows = await db.select("leases", { where: { expiresAt: { gt: Date.now() } } });
      return rows
        .flatMap(({ name, holder, fence }) =>
          holder !== null && name.startsWith(prefix) ? { name, holder, fence } : [],
        )
        .sort((a, b) => (a.name < b.name ? -1 : 1));
    },
  };
}
