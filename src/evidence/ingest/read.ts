import type { TextRef } from "../../store/ledger/content.ts";
import { selectEvents } from "../../store/views/events.ts";
import type { Database, SqlValue } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { type Observed, refDigest, subjectOf } from "./observation.ts";
import type { DuplicateReason, SourceEvent, Trigger, WatermarkStatus } from "./schema.ts";
import { sourceEventsView } from "./view.ts";

interface Row {
  eventId: string;
  position: number;
  /** The `eventId` of the original. */
  duplicateOf: string | null;
  duplicateReason: DuplicateReason | null;
  watermarkStatus: WatermarkStatus;
}

export interface StoredSourceEvent extends Row {
  /** The content that holds `event`, for a `madeFrom`. */
  ref: TextRef;
  event: SourceEvent;
}

/** By its own id. Like every read here, it passes over one whose content is unavailable. */
export async function sourceEventById(workspace: Workspace, id: string) {
  const [found] = await load(workspace, "held.subject = ? ORDER BY position", subjectOf(id));
  return found;
}

export async function sourceEventByEventId(workspace: Workspace, eventId: string) {
  const [found] = await load(workspace, "held.id = ?", eventId);
  return found;
}

/** The source event behind a trigger's id. */
export async function sourceEventOfTrigger(workspace: Workspace, triggerId: string) {
  const name = triggerId.replace(/^trigger\./, "");
  return (await sourceEventById(workspace, `source.${name}`)) ?? sourceEventById(workspace, name);
}

/** The ids of all source events that list a ref, in the order that they arrived. */
export async function eventsListing({ db }: Workspace, sourceRef: string) {
  return (await db.including(sourceEventsView)).all<{ id: string; position: number }>(
    "SELECT id, position FROM source_refs JOIN events USING (position) WHERE ref = unhex(?) ORDER BY position",
    refDigest(sourceRef),
  );
}

/** Whether a later source event reports another change of the same field. */
export async function changedSince({ db }: Workspace, { position }: Row): Promise<boolean> {
  await db.including(sourceEventsView);
  const [event] = selectEvents<Observed>(db, "WHERE position = ?", position);
  if (!event?.payload.transition) return false;
  const sql = `SELECT 1 FROM source_transitions
    WHERE field = unhex(?) AND duplicate = 0 AND (occurred, position) > (?, ?)`;
  const { field } = event.payload.transition;
  return db.get(sql, field, Date.parse(event.occurredAt), position) !== undefined;
}

export function triggerOf(event: SourceEvent): Trigger {
  const { source_system, source_event, source_event_id = event.id, change, sync_context } = event;
  return {
    id: `trigger.${event.id.replace(/^source\./, "")}`,
    source: "tool_result",
    created_at: event.observed_at,
    actor_ref: event.actor_ref,
    summary: event.summary,
    payload: {
      source_system,
      source_event,
      source_event_id,
      change,
      sync_context: sync_context ?? {},
    },
    evidence_refs: event.source_refs,
    candidate_state_refs: event.candidate_state_refs ?? [],
    governance_refs: event.governance_refs ?? [],
  };
}

/** `clauses` follow WHERE: `it` is the row of the view, and `held` its event. */
export function selectRows(db: Database, clauses: string, ...values: SqlValue[]) {
  return db.all<Row & { payload: string }>(
    `SELECT held.id AS eventId, it.position AS position, held.payload, first.id AS duplicateOf,
       it.reason AS duplicateReason, it.watermark_status AS watermarkStatus
     FROM source_events AS it JOIN events AS held ON held.position = it.position
     LEFT JOIN events AS first ON first.position = it.original AND it.reason IS NOT NULL
     WHERE ${clauses}`,
    ...values,
  );
}

async function load({ db, ledger }: Workspace, clauses: string, ...values: SqlValue[]) {
  await db.including(sourceEventsView);
  const found: StoredSourceEvent[] = [];
  for (const { payload, ...row } of selectRows(db, clauses, ...values)) {
    const { json: ref }: Observed = JSON.parse(payload);
    const event = await ledger.findJson<SourceEvent>(ref);
    if (event) found.push({ ...row, ref, event });
  }
  return found;
}
