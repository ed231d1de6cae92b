import { fail } from "../../base/errors.ts";
import { findEvidence } from "../../review/propose.ts";
import { versionRecorded, versionsFrom } from "../../review/versions.ts";
import { eventById, selectEvents } from "../../store/views/events.ts";
import type { View } from "../../store/views/view.ts";
import { foldEach } from "../../store/workspace/feature.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { STATE, type StateVersion } from "./collections.ts";
import { time } from "./schema/fields.ts";

const NEVER = Number.MAX_SAFE_INTEGER;
// A version may arrive after the one that replaces it, so either statement can start its row.
const STARTS = `INSERT INTO state_lifetimes (subject, version, position, time) VALUES (?1, ?2, ?3, ?4)
  ON CONFLICT DO UPDATE SET position = ?3, time = ?4`;
const ENDS = `INSERT INTO state_lifetimes VALUES (?1, ?2, NULL, NULL, ?3, ?4)
  ON CONFLICT DO UPDATE SET until_position = min(until_position, ?3), until_time = min(until_time, ?4)`;

/** From when and until when each version was a head, by position and by time. */
export const lifetimesView: View = {
  name: "state_lifetimes",
  version: 1,
  tables: {
    state_lifetimes: `
      CREATE TABLE state_lifetimes (
        subject TEXT, version TEXT, position INTEGER, time INTEGER,
        until_position INTEGER DEFAULT ${NEVER}, until_time INTEGER DEFAULT ${NEVER},
        PRIMARY KEY (subject, version)
      ) WITHOUT ROWID`,
  },
  ...foldEach(versionRecorded, (db, { id, subject, position, occurredAt, payload }) => {
    if (payload.kind !== STATE) return;
    const moment = [position, Date.parse(occurredAt)];
    db.run(STARTS, subject, id, ...moment);
    for (const parent of payload.parents) db.run(ENDS, subject, parent, ...moment);
  }),
};

const DAY = /^\d{4}-\d\d-\d\d$/;

/** A subject's heads as they were at a version, after an event, or at a time. */
export async function headsAt(
  workspace: Workspace,
  subject: string,
  point: string,
): Promise<StateVersion[]> {
  const db = await workspace.db.including(lifetimesView);
  const alive = (by: "position" | "time", at: number) =>
    selectEvents<StateVersion["payload"]>(
      db,
      `WHERE position IN (
         SELECT position FROM state_lifetimes WHERE subject = ?1 AND ${by} <= ?2 AND until_${by} > ?2
       ) ORDER BY position`,
      subject,
      at,
    );
  if (!/^[0-9a-f]+$/i.test(point)) return alive("time", momentOf(point));

  const [id = ""] = findEvidence(workspace, [point]);
  const isOwn = "WHERE id = ? AND +subject = ? AND counts";
  const own = selectEvents<StateVersion["payload"]>(db, isOwn, id, subject);
  const event = eventById(db, id);
  if (!event || own.length > 0) return own;
  // A decision and its versions are one commit, though they follow it in the log.
  const appended = versionsFrom(db, event.subject)
    .filter(({ payload }) => payload.judgment?.decision === id)
    .map((version) => eventById(db, version.id)?.position ?? 0);
  return alive("position", Math.max(event.position, ...appended));
}

/** A day alone stands for its end, in UTC. */
function momentOf(point: string): number {
  const parsed = time.safeParse(DAY.test(point) ? `${point}T23:59:59.999Z` : point);
  if (parsed.success) return Date.parse(parsed.data);
  return fail(
    "INVALID_INPUT",
    `"${point}" is neither an id nor a time.`,
    "Give a version or event id, a day such as 2026-04-28, or a time with its zone such as 2026-04-28T16:05:00Z.",
  );
}
