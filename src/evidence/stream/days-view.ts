import type { Database, View } from "../../store/views/view.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

/** Where each day's events lie in the log, so that a range of time need not read all of it. */
export const daysView: View = {
  name: "days",
  version: 1,
  tables: { days: "CREATE TABLE days (day INTEGER PRIMARY KEY, first INTEGER, last INTEGER)" },
  fold: (events) => (db) => {
    const spans = new Map<number, [first: number, last: number]>();
    for (const { occurredAt, position } of events) {
      const day = dayOf(occurredAt);
      spans.set(day, [spans.get(day)?.[0] ?? position, position]);
    }
    for (const [day, span] of spans) {
      if (Number.isNaN(day)) continue;
      const sql = "INSERT INTO days VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET last = ?3";
      db.run(sql, day, ...span);
    }
  },
};

/** No event of those days lies outside these positions. */
export function positionsOfDays(db: Database, since?: string, until?: string) {
  const span = db.get<{ first: number | null; last: number | null }>(
    "SELECT min(first) AS first, max(last) AS last FROM days WHERE day BETWEEN ? AND ?",
    since ? dayOf(since) : -Infinity,
    until ? dayOf(until) : Infinity,
  );
  return { first: span?.first ?? 0, last: span?.last ?? 0 };
}

function dayOf(time: string): number {
  return Math.floor(Date.parse(time) / DAY_MS);
}
