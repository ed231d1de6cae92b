import { ID_PATTERN } from "../../../base/ids.ts";
import type { Report } from "../../../base/progress.ts";
import { lookup } from "../../log/batcher.ts";
import type { Lease, Log, StoredEntry } from "../../log/port.ts";
import { type PackedContent, stringsIn, unpack, unpackContent } from "../packing.ts";
import { parseAddress } from "./address.ts";
import { appender } from "./append.ts";
import { Database } from "./database.ts";
import { Notifications } from "./notifications.ts";
import { beginWrite } from "./write-functions.ts";

const HEAD = "SELECT coalesce(max(position), 0) AS head FROM countersign.entries";
const CONTENTS = `SELECT encode(hash, 'hex') AS hash, shortened, data FROM countersign.contents
  WHERE hash = ANY ($1)`;

/** The store in the `countersign` schema of the database at `url`, created on first use. */
export async function openPostgresLog(url: string, report: Report = () => {}): Promise<Log> {
  const address = parseAddress(url);
  const db = await Database.open(address, report);
  const notifications = new Notifications(address);
  const { idle, ...appends } = appender(db);
  const findContent = lookup("hash", (hashes) =>
    db.read<PackedContent & { hash: string }>(CONTENTS, [asBytes(hashes)]),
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
    findById: lookup("id", (ids) => entries(db, "id = ANY ($1)", asBytes(ids))),
    findByKey: lookup("key", async (keys) =>
      (await entries(db, "key = ANY ($1)", asBytes(keys))).sort((a, b) => a.position - b.position),
    ),

    async getContent(hash) {
      const found = await findContent(hash);
      return found && unpackContent(found);
    },
    async dropContent(hashes) {
      await db.write(`SELECT countersign.drop_content($1) FROM ${beginWrite}`, [asBytes(hashes)]);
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

/** What is no hash can match nothing. */
function asBytes(hashes: readonly string[]): string[] {
  return hashes.filter((hash) => ID_PATTERN.test(hash)).map((hash) => `\\x${hash}`);
}

interface EntryRow extends Pick<StoredEntry, "position" | "id" | "key" | "recordedAt"> {
  body_template: string;
  body_digits: string;
  signatures_template: string;
  signatures_digits: string;
  later: string[] | null;
  arrival: string | null;
}

const packed = (part: string) => `encode(${part}_digits, 'hex') AS ${part}_digits,
  coalesce((SELECT text FROM countersign.templates WHERE number = ${part}_template), '')
    AS ${part}_template`;

async function entries(db: Database, where: string, ...values: unknown[]): Promise<StoredEntry[]> {
  const rows = await db.read<EntryRow>(
    `SELECT position, encode(id, 'hex') AS id, encode(key, 'hex') AS key, arrival,
       ${packed("body")}, ${packed("signatures")},
       to_char(recorded_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS "recordedAt",
       (SELECT json_agg(signature ORDER BY signature) FROM countersign.later_signatures AS later
        WHERE later.position = entries.position) AS later
     FROM countersign.entries WHERE ${where}`,
    values,
  );
  return rows.map(({ position, id, key, recordedAt, arrival, later, ...row }) => {
    const first = unpack({ template: row.signatures_template, digits: row.signatures_digits });
    return {
      position,
      id,
      key,
      body: unpack({ template: row.body_template, digits: row.body_digits }),
      signatures: [...new Set([...stringsIn(first), ...(later ?? [])])],
      recordedAt,
      ...(arrival !== null && { arrival }),
    };
  });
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
