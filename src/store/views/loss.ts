import { CountersignError } from "../../base/errors.ts";
import { ID_PATTERN } from "../../base/ids.ts";
import type { Log } from "../log/port.ts";
import type { Database } from "./view.ts";

/** The views have only ever seen what was durable, so they show when a ledger has lost events. */

export interface Seen {
  position: number;
  ids: string[];
}

export function ledgerLost(store: string, evidence: string): CountersignError {
  return new CountersignError(
    "LEDGER_LOST",
    `The ledger of ${store} ${evidence}.`,
    "Nothing was changed. Put the file back, or `countersign restore <backup>`. " +
      "To give up what is lost, run `countersign restore --afresh`; `sync` then brings back what a remote holds.",
  );
}

/**
 * How far the views got, whichever version of the program folded them. It is read from two tables,
 * so that a flipped bit in one is not taken for a loss.
 */
export function lastSeen(db: Database): Seen | undefined {
  type Row = { position: number; id: string };
  const cursor = db.get<Row>("SELECT position, id FROM view_cursors WHERE name = 'events'");
  const event =
    cursor && db.get<Row>("SELECT position, id FROM events ORDER BY position DESC LIMIT 1");
  if (!cursor || !event) return undefined;
  return { position: Math.min(cursor.position, event.position), ids: [cursor.id, event.id] };
}

export async function requireNoLoss(log: Log, seen: Seen | undefined, store: string) {
  if (!seen) return;
  const head = await log.head();
  if (head < seen.position)
    throw ledgerLost(store, `held ${seen.position} events, and now holds ${head}`);
  for (const id of seen.ids) if (ID_PATTERN.test(id) && (await log.findById(id))) return;
  throw ledgerLost(store, `has lost the event that it held at position ${seen.position}`);
}
