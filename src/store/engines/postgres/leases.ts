import type { Lease, Log } from "../../log/port.ts";
import type { Database } from "./database.ts";
import { beginWrite } from "./write-functions.ts";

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

export function leases(db: Database): Pick<Log, "acquireLease" | "releaseLease" | "heldLeases"> {
  return {
    acquireLease: async (...claim) => (await db.write<Lease>(ACQUIRE, claim))[0],
    async releaseLease({ name, fence }) {
      await db.write(RELEASE, [name, fence]);
    },
    heldLeases: (prefix) => db.read<Lease>(HELD, [prefix]),
  };
}
