import { fail } from "../../base/errors.ts";
import { selectEvents } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { transact, type Write } from "../../store/workspace/write.ts";
import { type Observation, type Observed, observe } from "./observation.ts";
import { selectRows } from "./read.ts";
import type { IngestResult, SourceEvent } from "./schema.ts";
import { type Delivery, findDuplicate, placeWatermark, sourceEventsView } from "./view.ts";

type Conditions = Write["conditions"];

/**
 * Stores one batch of source events, as `sourceEvent` parsed them, and gives a result for each.
 * A lease in `conditions` must hold throughout, and a cursor moves once all of them are durable.
 */
export async function ingestEvents(
  workspace: Workspace,
  events: readonly SourceEvent[],
  conditions: Conditions = {},
): Promise<IngestResult[]> {
  const results: IngestResult[] = [];
  const batch = events.map((event) => observe(event));
  for await (const some of storeBatch(workspace, batch, conditions)) results.push(...some);
  return results;
}

/**
 * Yields the results of each commit. There is one, unless an id returns under another key.
 * What `alongside` adds is committed with the last.
 */
export async function* storeBatch(
  workspace: Workspace,
  batch: readonly Observation[],
  { lease, cursor }: Conditions = {},
  alongside?: (write: Write) => void,
): AsyncGenerator<IngestResult[]> {
  let rest = batch;
  do {
    const { write, taken, readAt } = await transact(workspace, async (write) => {
      const db = await workspace.db.including(sourceEventsView);
      const readAt = lastPosition(db);
      const taken = addWhatIsNew(write, db, rest, readAt);
      Object.assign(write.conditions, { lease }, taken.length === rest.length && { cursor });
      if (taken.length === rest.length) alongside?.(write);
      return { write, taken, readAt };
    });
    yield resultsOf(await workspace.db.including(sourceEventsView), taken, write, readAt);
    rest = rest.slice(taken.length);
  } while (rest.length > 0);
}

/**
 * Returns the part that it took. It stops at an id reused under another key, which needs the rest
 * committed first.
 */
function addWhatIsNew(write: Write, db: Database, batch: readonly Observation[], readAt: number) {
  const added = new Map<string, Delivery>();
  for (const [index, { id, content, draft }] of batch.entries()) {
    const { subject, actor, payload } = draft;
    const holder =
      added.get(subject) ?? selectEvents<Observed>(db, "WHERE subject = ?", subject)[0];
    if (!holder) {
      write.guard(subject);
      write.keep(content);
      added.set(subject, write.add(draft));
    } else if (holder.actor !== actor || holder.payload.idempotencyKey !== payload.idempotencyKey) {
      if (index > 0) return batch.slice(0, index);
      if (!findDuplicate(db, draft, readAt)) refuseReusedId(id);
    }
  }
  return batch;
}

function resultsOf(db: Database, taken: readonly Observation[], write: Write, readAt: number) {
  const unreported = new Set(write.created);
  let upTo = readAt;
  return taken.map(({ id, draft }): IngestResult => {
    const [row] = selectRows(db, "held.subject = ? ORDER BY position", draft.subject);
    if (!row) throw new Error(`The source event "${id}" is missing from the views.`);
    const { eventId, position, duplicateOf, duplicateReason, watermarkStatus } = row;
    upTo = Math.max(upTo, position);
    if (unreported.delete(eventId)) {
      return { id, eventId, created: !duplicateOf, duplicateOf, duplicateReason, watermarkStatus };
    }
    // Its id was taken, so this delivery has no row of its own.
    const { original = position, reason = "source_event_id" } =
      findDuplicate(db, draft, upTo) ?? {};
    return {
      id,
      eventId,
      created: false,
      duplicateOf: selectEvents(db, "WHERE position = ?", original)[0]?.id ?? eventId,
      duplicateReason: reason,
      watermarkStatus: placeWatermark(db, draft, upTo).status,
    };
  });
}

function lastPosition(db: Database): number {
  return db.get<{ last: number }>("SELECT max(position) AS last FROM source_events")?.last ?? 0;
}

function refuseReusedId(id: string): never {
  return fail(
    "KEY_CONFLICT",
    `id: "${id}" already names another source event, and this one repeats none.`,
    "Give it an id of its own, or the idempotency key of the event that it repeats.",
  );
}
