import { sourceObserved } from "../../../evidence/ingest/observation.ts";
import { sourceEventsView } from "../../../evidence/ingest/view.ts";
import type { View } from "../../../store/views/view.ts";
import { isOfType } from "../../../store/workspace/feature.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { outputCommitted, rollupRequested } from "./events.ts";

/** Which triggers have been reviewed, and which rollups are still open. */
export const commitsView: View = {
  name: "commits",
  version: 1,
  types: [outputCommitted.type, rollupRequested.type],
  tables: {
    commits: `
      CREATE TABLE commits (id TEXT PRIMARY KEY, trigger_event TEXT, trial INTEGER) WITHOUT ROWID;
      CREATE INDEX commits_by_trigger ON commits (trigger_event, trial)`,
    open_rollups: `
      CREATE TABLE open_rollups (id TEXT PRIMARY KEY, position INTEGER, record TEXT, proposal TEXT);
      CREATE INDEX open_rollups_by_record ON open_rollups (record)`,
  },
  hashed: ["SELECT * FROM commits ORDER BY id", "SELECT id FROM open_rollups ORDER BY id"],
  fold: (events) => (db) => {
    for (const event of events) {
      const { id, position } = event;
      if (isOfType(event, outputCommitted)) {
        const { trigger = null, trial = false } = event.payload;
        db.run("INSERT INTO commits VALUES (?, ?, ?)", id, trigger, Number(trial));
        if (!trial) db.run("DELETE FROM open_rollups WHERE id = ?", trigger);
      } else if (isOfType(event, rollupRequested)) {
        db.run(
          `INSERT INTO open_rollups SELECT ?1, ?2, ?3, ?4
           WHERE NOT EXISTS (SELECT 1 FROM commits WHERE trigger_event = ?1 AND NOT trial)`,
          id,
          position,
          event.payload.record,
          event.payload.proposal ?? null,
        );
      }
    }
  },
};

/**
 * The source events, less those that a later commit has answered, so that the queue need not pass
 * over them. `tried` ones have had an empty review by the fixture runner.
 */
export const unreviewedView: View = {
  name: "unreviewed",
  version: 1,
  types: [sourceObserved.type, outputCommitted.type],
  foldSize: 5_000,
  tables: {
    unreviewed: `
      CREATE TABLE unreviewed (position INTEGER PRIMARY KEY, tried INTEGER);
      CREATE INDEX unreviewed_by_trial ON unreviewed (tried)`,
  },
  fold: (events) => (db) => {
    const ofTrigger = "WHERE position = (SELECT position FROM events WHERE id = ?)";
    for (const event of events) {
      if (!isOfType(event, outputCommitted))
        db.run("INSERT INTO unreviewed VALUES (?, 0)", event.position);
      else {
        const change = event.payload.trial
          ? "UPDATE unreviewed SET tried = 1"
          : "DELETE FROM unreviewed";
        db.run(`${change} ${ofTrigger}`, event.payload.trigger ?? null);
      }
    }
  },
};

export interface Queued {
  eventId: string;
  /** The log position from which it is due. For a rollup, that is when its cause was accepted. */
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
  byFixture = false,
): Promise<Queued[]> {
  await db.including(sourceEventsView, commitsView, unreviewedView);
  const observed = db.all<Queued>(
    `SELECT id AS eventId, position, 0 AS held
     FROM unreviewed CROSS JOIN source_events USING (position) CROSS JOIN events USING (position)
     WHERE position > ? AND reason IS NULL ${byFixture ? "AND tried = 0" : ""}
       AND NOT EXISTS (SELECT 1 FROM commits WHERE trigger_event = events.id AND NOT trial)
     ORDER BY position LIMIT ?`,
    after,
    limit,
  );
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

/** An empty review by the fixture runner counts only for that runner. */
export async function isReviewed(
  { db }: Workspace,
  eventId: string,
  byFixture: boolean,
): Promise<boolean> {
  await db.including(commitsView);
  const sql = "SELECT 1 FROM commits WHERE trigger_event = ? AND trial <= ?";
  return db.get(sql, eventId, Number(byFixture)) !== undefined;
}
