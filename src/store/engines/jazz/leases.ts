import type { Log } from "../../log/port.ts";
import type { Database } from "./database.ts";
import type { Transact } from "./transact.ts";

/** Jazz has no clock to ask, so each client goes by its own. */
export function leases(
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
