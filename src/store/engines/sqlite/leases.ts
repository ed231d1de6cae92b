import type { Database } from "../../../base/sqlite/database.ts";
import type { Lease } from "../../log/port.ts";

export function acquireLease(db: Database, name: string, holder: string, ttlMs: number) {
  const now = Date.now();
  const granted = db.get<{ fence: number }>(
    `INSERT INTO leases VALUES (?1, ?2, 1, ?3)
     ON CONFLICT DO UPDATE SET fence = fence + (holder IS NOT ?2), holder = ?2, expires_at = ?3
       WHERE holder IS ?2 OR expires_at <= ?4
     RETURNING fence`,
    name,
    holder,
    Math.round(now + ttlMs),
    now,
  );
  return granted && { name, holder, fence: granted.fence };
}

/** The row stays, so that the next grant's fence is higher. */
export function releaseLease(db: Database, { name, fence }: Lease): void {
  db.run(
    "UPDATE leases SET holder = NULL, expires_at = 0 WHERE name = ? AND fence = ?",
    name,
    fence,
  );
}

export function holdsLease(db: Database, { name, holder, fence }: Lease): boolean {
  const sql = "SELECT 1 FROM leases WHERE name = ? AND holder = ? AND fence = ?";
  return db.get(sql, name, holder, fence) !== undefined;
}

export function heldLeases(db: Database, prefix: string): Lease[] {
  const sql = `SELECT name, holder, fence FROM leases
    WHERE name >= ?1 AND name < ?1 || char(0x10ffff) AND expires_at > ?2 ORDER BY name`;
  return db.all<Lease>(sql, prefix, Date.now()).map((row) => ({ ...row }));
}
