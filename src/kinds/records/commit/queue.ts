import { selectRows } from "../../../evidence/ingest/read.ts";
import { sourceEventsView } from "../../../evidence/ingest/view.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { commitsView } from "./view.ts";

export interface Queued {
  eventId: string;
  /** Where in the log it fell due: a rollup does so when the change that asked for it is accepted. */
  position: number;
  held: boolean;
}

const OPEN_ROLLUPS = `
  SELECT rollup.id AS eventId, rollup.record,
    max(rollup.position, coalesce((SELECT min(position) FROM versions WHERE proposal = rollup.proposal), 0)) AS position,
    coalesce(NOT proposals.finished, 0) AS held
  FROM open_rollups AS rollup LEFT JOIN proposals ON proposals.id = rollup.proposal
  WHERE coalesce(proposals.status, '') NOT IN ('rejected', 'withdrawn')`;

/** The triggers that no commit has answered, in order. Those at one position share a page. */
export async function queuedAfter(
  { db }: Workspace,
  after: number,
  limit: number,
): Promise<Queued[]> {
  await db.including(sourceEventsView, commitsView);
  const unreviewed = `it.position > ? AND it.reason IS NULL
    AND NOT EXISTS (SELECT 1 FROM commits WHERE trigger_event = held.id AND NOT trial) ORDER BY it.position LIMIT ?`;
  const observed = selectRows(db, unreviewed, after, limit).map((row) => ({ ...row, held: false }));
  const rollups = db.all<Queued>(`SELECT * FROM (${OPEN_ROLLUPS}) WHERE position > ?`, after);
  const all = [...observed, ...rollups].sort((one, other) => one.position - other.position);
  const last = all[limit - 1]?.position ?? Number.POSITIVE_INFINITY;
  return all
    .filter(({ position }) => position <= last)
    .map(({ eventId, position, held }) => ({ eventId, position, held: Boolean(held) }));
}

export async function openRollupsOf({ db }: Workspace, subject: string): Promise<Queued[]> {
  await db.including(commitsView);
  return db
    .all<Queued>(`${OPEN_ROLLUPS} AND rollup.record = ? ORDER BY position`, subject)
    .map((row) => ({ ...row, held: Boolean(row.held) }));
}

/** A trial counts only for the fixture runner itself. */
export async function isReviewed(
  { db }: Workspace,
  eventId: string,
  byFixture: boolean,
): Promise<boolean> {
  await db.including(commitsView);
  const sql = "SELECT 1 FROM commits WHERE trigger_event = ? AND trial <= ?";
  return db.get(sql, eventId, Number(byFixture)) !== undefined;
}
