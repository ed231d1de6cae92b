import { lookup } from "../../log/batcher.ts";
import type { Content, Lease, Log, StoredEntry } from "../../log/port.ts";
import { parseAddress } from "./address.ts";
import { appender } from "./append.ts";
import { Database } from "./database.ts";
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

// Every time is the database's, so the clocks of its clients need not agree.
const ACQUIRE = `
  INSERT INTO countersign.leases AS held
    SELECT $1, $2, 1, clock_timestamp() + $3 * interval '1 ms' FROM ${beginWrite}
  ON CONFLICT (name) DO UPDATE SET
    fence = held.fence + (held.holder IS DISTINCT FROM excluded.holder)::int,
    holder = excluded.holder,
    expires_at = excluded.expires_at
  WHERE held.holder = excluded.holder OR held.expires_at <= clock_timestamp()
  RETURNING name, holder, fence`;

// The row stays, so that the next grant's fence is higher.
const RELEASE = `
  UPDATE countersign.leases SET holder = NULL, expires_at = '-infinity'
  FROM ${beginWrite} WHERE name = $1 AND fence = $2`;

const HELD = `
  SELECT name, holder, fence FROM countersign.leases
  WHERE name >= $1 AND name < $1 || chr(1114111) AND expires_at > clock_timestamp() ORDER BY name`;

function leases(db: Database): Pick<Log, "acquireLease" | "releaseLease" | "heldLeases"> {
  return {
    acquireLease: async (...claim) => (await db.write<Lease>(ACQUIRE, claim))[0],
    async releaseLease({ name, fence }) {
      await db.write(RELEASE, [name, fence]);
    },
    heldLeases: (prefix) => db.read<Lease>(HELD, [prefix]),
  };
}
