import type { Database } from "./database.ts";

// How long a writer that crashed in the queue can hold up the others.
const CLAIM_MS = 10_000;

/**
 * A place in the queue for one commit. Without it, quick writers overtake a slow one for ever.
 * It is only a courtesy: the head row alone decides which commit stands.
 */
export function placeInQueue(db: Database, writer: string) {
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
