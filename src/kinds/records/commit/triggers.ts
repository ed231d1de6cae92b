import { fail } from "../../../base/errors.ts";
import { shortId } from "../../../base/ids.ts";
import {
  type StoredSourceEvent,
  sourceEventByEventId,
  sourceEventById,
  sourceEventOfTrigger,
  triggerOf,
} from "../../../evidence/ingest/read.ts";
import type { Trigger } from "../../../evidence/ingest/schema.ts";
import type { TextRef } from "../../../store/ledger/content.ts";
import { eventById, eventsOf } from "../../../store/views/events.ts";
import { isOfType } from "../../../store/workspace/feature.ts";
import { lookUp } from "../../../store/workspace/lookup.ts";
import type { Workspace } from "../../../store/workspace/workspace.ts";
import { type RollupEvent, rollupRequested } from "./events.ts";

/** What policies call the source of a rollup's trigger. */
const ROLLUP = "rollup";

export interface StoredTrigger {
  trigger: Trigger;
  /** The source event or rollup request. */
  eventId: string;
  ref: TextRef;
  source: string;
  observed?: StoredSourceEvent;
}

/** By the id of the trigger, of its source event, or of the event that holds either. */
export async function findTrigger(workspace: Workspace, id: string): Promise<StoredTrigger> {
  const found =
    (await triggerNamed(workspace, id)) ??
    (await triggerOfEvent(workspace, eventNamed(workspace, id))) ??
    noSuchTrigger(id);
  const original = found.observed?.duplicateOf;
  if (!original) return found;
  return fail(
    "INVALID_INPUT",
    `${id} duplicates event ${shortId(original)}, so it has no trigger to review.`,
    `Review the original: countersign packet ${shortId(original)}`,
  );
}

export async function triggerNamed(workspace: Workspace, id: string) {
  const [rollup] = eventsOf(workspace.db, `rollup:${id}`, rollupRequested);
  if (rollup) return ofRollup(workspace, rollup);
  return ofSourceEvent(
    (await sourceEventById(workspace, id)) ?? (await sourceEventOfTrigger(workspace, id)),
  );
}

/** Nothing, where its content is unavailable. */
export async function triggerOfEvent(workspace: Workspace, eventId: string) {
  const event = eventById(workspace.db, eventId);
  if (isOfType(event, rollupRequested)) return ofRollup(workspace, event);
  return ofSourceEvent(await sourceEventByEventId(workspace, eventId));
}

function ofSourceEvent(observed: StoredSourceEvent | undefined): StoredTrigger | undefined {
  if (!observed) return undefined;
  const { event, eventId, ref } = observed;
  return { trigger: triggerOf(event), eventId, ref, source: event.source_system, observed };
}

async function ofRollup(
  { ledger }: Workspace,
  { id, payload }: RollupEvent,
): Promise<StoredTrigger | undefined> {
  const trigger = await ledger.findJson<Trigger>(payload.trigger);
  return trigger && { trigger, eventId: id, ref: payload.trigger, source: ROLLUP };
}

function noSuchTrigger(id: string): never {
  return fail(
    "NOT_FOUND",
    `There is no trigger or source event "${id}".`,
    "`countersign state triggers` lists those that wait.",
  );
}

function eventNamed({ db }: Workspace, id: string): string {
  return (/^[0-9a-f]+$/i.test(id) && lookUp(db, id).event?.id) || noSuchTrigger(id);
}
