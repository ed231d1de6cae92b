import { unlessUnavailable } from "../../base/errors.ts";
import { selectRows, sourceEventByEventId, sourceEventById } from "../../evidence/ingest/read.ts";
import { sourceEventsView } from "../../evidence/ingest/view.ts";
import {
  addressOf,
  derivedId,
  type StateVersion,
  subjectOf,
} from "../../kinds/records/collections.ts";
import type { CommitEvent } from "../../kinds/records/commit/events.ts";
import { commitsView } from "../../kinds/records/commit/queue.ts";
import { findCommit, readCommit } from "../../kinds/records/commit/results.ts";
import { journalOf } from "../../kinds/records/journal.ts";
import type { ContentRef } from "../../store/ledger/content.ts";
import { eventsOf, selectEvents } from "../../store/views/events.ts";
import type { EventOf } from "../../store/workspace/feature.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { changeRouted } from "./events.ts";
import { affectedBy, changeIdOf } from "./routed.ts";
import type { RecentChange } from "./schema.ts";
import { subjectFor } from "./stored.ts";

/** Something that happened lately. Unless its routes were recorded, they follow from its reach. */
export interface Recent {
  position: number;
  change: Pick<RecentChange, "id" | "summary" | "source_refs" | "affected_state_refs"> &
    Partial<
      Pick<
        RecentChange,
        "created_at" | "source_event_id" | "candidate_persona_routes" | "freshness"
      >
    >;
  /** The personas that its source named. */
  candidates?: string[];
  /** `unreviewed`, or how its review stands. */
  status: string;
  madeFrom: ContentRef[];
}

/** The last `window` of each kind of change, newest first. */
export async function recentChanges(workspace: Workspace, window: number): Promise<Recent[]> {
  const all = [
    ...(await routedChanges(workspace, window)),
    ...(await observedChanges(workspace, window)),
    ...(await acceptedChanges(workspace, window)),
  ];
  return all.sort((a, b) => b.position - a.position);
}

export async function routedChanges(workspace: Workspace, window: number): Promise<Recent[]> {
  const { db } = workspace;
  const events = selectEvents<EventOf<typeof changeRouted>["payload"]>(
    db,
    "WHERE type = ? AND counts ORDER BY position DESC LIMIT ?",
    changeRouted.type,
    window,
  );
  const found: Recent[] = [];
  for (const { position, payload } of events) {
    const change = await workspace.ledger.findJson<RecentChange>(payload.record);
    if (!change) continue;
    const named = change.commit_refs?.at(-1);
    const source = await sourceEventById(workspace, derivedId(change.id, "recent", "source"));
    const event = named
      ? findCommit(workspace, named)
      : source && (await lastCommitOn(workspace, source.eventId));
    const commit = event && (await unlessUnavailable(readCommit(workspace, event)));
    const status = commit?.status ?? (named ? "reviewed_elsewhere" : "unreviewed");
    found.push({ position, change, status, madeFrom: [payload.record] });
  }
  return found;
}

/** Source events whose routes nobody recorded. A duplicate is no news. */
async function observedChanges(workspace: Workspace, window: number): Promise<Recent[]> {
  const db = await workspace.db.including(sourceEventsView);
  const found: Recent[] = [];
  for (const row of selectRows(db, "it.reason IS NULL ORDER BY it.position DESC LIMIT ?", window)) {
    const source = await sourceEventByEventId(workspace, row.eventId);
    if (!source) continue;
    const id = changeIdOf(source);
    if (eventsOf(db, subjectFor(changeRouted, id), changeRouted).length > 0) continue;
    const event = await lastCommitOn(workspace, source.eventId);
    const reviewed = event && (await unlessUnavailable(readCommit(workspace, event)));
    const { summary, source_refs, source_event_id, candidate_persona_refs } = source.event;
    const affected_state_refs = affectedBy(source, reviewed?.commit);
    found.push({
      position: source.position,
      change: { id, summary, source_refs, source_event_id, affected_state_refs },
      candidates: candidate_persona_refs,
      status: reviewed?.status ?? "unreviewed",
      madeFrom: [source.ref],
    });
  }
  return found;
}

/** Accepted changes to records that no source event led to. */
async function acceptedChanges({ db, ledger }: Workspace, window: number): Promise<Recent[]> {
  const found: Recent[] = [];
  const versions = selectEvents<StateVersion["payload"]>(
    db,
    `WHERE position IN (
       SELECT position FROM (SELECT position, subject FROM versions ORDER BY position DESC LIMIT ?)
       WHERE subject LIKE ?
     ) ORDER BY position DESC`,
    window,
    subjectOf("record", "%"),
  );
  const undone = new Set(versions.map(({ payload }) => payload.judgment?.reverts));
  for (const version of versions) {
    if (undone.has(version.id)) continue;
    const { id } = addressOf(version.subject);
    for (const { entry, body } of await journalOf(db, ledger, version)) {
      if (entry.trigger_ref) continue;
      const fields = Object.keys(entry.state_patch).join(", ");
      const summary =
        version.payload.parents.length > 0 ? `${id}: ${fields} changed.` : `${id} is new.`;
      const change = {
        id: version.id,
        summary,
        source_refs: entry.evidence_refs,
        affected_state_refs: [id],
      };
      found.push({ position: version.position, change, status: "accepted", madeFrom: [body] });
    }
  }
  return found;
}

async function lastCommitOn({ db }: Workspace, eventId: string): Promise<CommitEvent | undefined> {
  const clauses =
    "WHERE id IN (SELECT id FROM commits WHERE trigger_event = ?) ORDER BY position DESC";
  return selectEvents<CommitEvent["payload"]>(await db.including(commitsView), clauses, eventId)[0];
}
