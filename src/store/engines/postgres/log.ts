import { lookup } from "../../log/batcher.ts";
import type { Content, Log, StoredEntry } from "../../log/port.ts";
import { parseAddress } from "./address.ts";
import { appender } from "./append.ts";
import { Database } from "./database.ts";
import { leases } from "./leases.ts";
import { Notifications } from "./notifications.ts";
import { beginWrite } from "./write-functions.ts";

const HEAD = "SELECT coalesce(max(position), 0) AS head FROM countersign.entries";

/** The store in the `countersign` schema of the database at `url`, created on first use. */
export async function openPostgresLog(url: string): Promise<Log> {
  const address = parseAddress(url);
  const db = await Database.open(address);
  const notifications = new Notifications(address);
  const { idle, ...appends } = appender(db);
  const findContent = lookup("hash", (hashes) =>
    db.read<Content>("SELECT hash, bytes FROM countersign.contents WHERE hash = ANY ($1)", [
      hashes,
    ]),
  );

  return {
    ...appends,
    ...leases(db),
    read: (after, limit) => entries(db, "position > $1 ORDER BY position LIMIT $2", after, limit),
    head: async () => (await db.read<{ head: number }>(HEAD))[0]?.head ?? 0,
    changed: (position, signal) =>
      notifications.until(
        async () => (await db.tryRead<{ head: number }>(HEAD)).some(({ head }) => head > position),
        signal,
      ),
    findById: lookup("id", (ids) => entries(db, "id = ANY ($1)", ids)),
    findByKey: lookup("key", async (keys) =>
      (await entries(db, "key = ANY ($1)", keys)).sort((a, b) => a.position - b.position),
    ),

    getContent: async (hash) => (await findContent(hash))?.bytes,
    async dropContent(hashes) {
      await db.write(`SELECT countersign.drop_content($1) FROM ${beginWrite}`, [hashes]);
    },

    async getCursor(name) {
      const sql = "SELECT value FROM countersign.cursors WHERE name = $1";
      return (await db.read<{ value: string }>(sql, [name]))[0]?.value;
    },

    async close() {
      await idle();
      await Promise.all([notifications.close(), db.close()]);
    },
  };
}

interface EntryRow extends Omit<StoredEntry, "arrival"> {
  later: string[] | null;
  arrival: string | null;
}

async function entries(db: Database, where: string, ...values: unknown[]): Promise<StoredEntry[]> {
  const rows = await db.read<EntryRow>(
    `SELECT position, id, key, body, signatures, arrival,
       to_char(recorded_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS "recordedAt",
       (SELECT json_agg(signature ORDER BY signature) FROM countersign.later_signatures AS later
        WHERE later.position = entries.position) AS later
     FROM countersign.entries WHERE ${where}`,
    values,
  );
  return rows.map(({ signatures, later, arrival, ...entry }) => ({
    ...entry,
    signatures: [...signatures, ...(later ?? [])],
    ...(arrival !== null && { arrival }),
  }));
}
