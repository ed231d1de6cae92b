import type { Database } from "../../base/sqlite/database.ts";
import { isIntact, type StoredEvent } from "../ledger/event.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { checkSignatures } from "../ledger/signature.ts";
import { isStripped } from "../ledger/unsigned.ts";
import { outdateViewsExcept } from "./cursors.ts";
import { eventsView } from "./events.ts";
import type { Schemas } from "./fit.ts";
import type { CoreView } from "./view.ts";

/**
 * Says which events count. The others stay in the log and the stream, but no view folds them and
 * `eventsOf` leaves them out, so no feature has to think about trust.
 */
export interface Judge {
  /** Changes whenever a verdict might. */
  fingerprint: string;
  /** The only event types that it may discount. */
  types: readonly string[];
  counts(event: StoredEvent): boolean | Promise<boolean>;
}

/** A store that holds nothing from elsewhere usually has no need of a real judge. */
export type JudgeFor = (hasArrivals: boolean) => Promise<Judge>;

/** What views are made from. */
export interface Feed {
  ledger: Ledger;
  judgeFor: JudgeFor;
  coreViews: readonly CoreView[];
  schemas: () => Promise<Schemas>;
}

export const everythingCounts: Judge = { fingerprint: "", types: [], counts: () => true };

/**
 * An event that is not as it was written never counts, whoever is trusted.
 * A signature costs ten times a hash to check, so that is done where a verdict can rest on it.
 */
export async function isCounted(event: StoredEvent, judge: Judge, ledger: Ledger, known: Schemas) {
  const isDue = needsSignature(event, known);
  const isAuthentic =
    isDue && event.signatures.length > 0
      ? (await checkSignatures(event)).some(({ verifies }) => verifies)
      : isIntact(event) && !(isDue && (await isStripped(ledger, event)));
  return isAuthentic && judge.counts(event);
}

export function needsSignature(event: StoredEvent, { events }: Schemas): boolean {
  const declared = events.find(({ type }) => type === event.type);
  return Boolean(declared?.needsAuthority ?? declared?.gates);
}

export function lastJudgment(db: Database) {
  const row = db.get<{ arrivals: number; judged_by: string | null }>("SELECT * FROM event_set");
  return { hasArrivals: Boolean(row?.arrivals), judgedBy: row?.judged_by };
}

export function forgetJudgment(db: Database): void {
  db.run("UPDATE event_set SET judged_by = NULL");
}

/** The ids of the events on which the judge disagrees with the views. */
export async function overturnedBy(
  judge: Judge,
  db: Database,
  { ledger, schemas }: Feed,
): Promise<string[]> {
  const verdicts = db.all<{ id: string; counts: number }>(
    `SELECT id, counts FROM events WHERE type IN (SELECT value FROM json_each(?))
     UNION SELECT id, counts FROM events WHERE NOT counts`,
    JSON.stringify(judge.types),
  );
  const overturned: string[] = [];
  for (const { id, counts } of verdicts) {
    const event = await ledger.findById(id);
    if (event && (await isCounted(event, judge, ledger, await schemas())) !== Boolean(counts))
      overturned.push(id);
  }
  return overturned;
}

export function rejudge(db: Database, judge: Judge, overturned: readonly string[]): void {
  for (const id of overturned) db.run("UPDATE events SET counts = NOT counts WHERE id = ?", id);
  if (overturned.length > 0) outdateViewsExcept(db, eventsView);
  db.run("UPDATE event_set SET judged_by = ?", judge.fingerprint);
}
