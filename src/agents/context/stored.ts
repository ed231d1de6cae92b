import { fail } from "../../base/errors.ts";
import { ID_PATTERN, shortId } from "../../base/ids.ts";
import { eventsOf } from "../../store/views/events.ts";
import type { Database } from "../../store/views/view.ts";
import { lookUp } from "../../store/workspace/lookup.ts";
import type { Action, EventType } from "../../store/workspace/workspace.ts";

/** Packages, activations, responses and routed changes: each is written once, under its id. */

type Typed = { type: string };

/** An id that a caller chose is unique only among records of its type. */
export function subjectFor({ type }: Typed, id: string): string {
  return ID_PATTERN.test(id) ? id : `${type}:${id}`;
}

export function recordOnce<Payload>(
  action: Action,
  type: EventType<Payload>,
  id: string,
  payload: NoInfer<Payload>,
) {
  const subject = subjectFor(type, id);
  action.guard(subject);
  if (eventsOf(action.workspace.db, subject, type).length > 0) {
    fail(
      "KEY_CONFLICT",
      `${id} is recorded already.`,
      "Nothing was stored. It cannot be replaced.",
    );
  }
  return action.record(type, subject, payload);
}

/** Takes the record's id, or the id of its event or a prefix of either. */
export function findStored<Payload>(db: Database, type: EventType<Payload>, id: string) {
  const [named] = eventsOf(db, subjectFor(type, id), type);
  const [event] = named ? [named] : eventsOf(db, lookUp(db, id).subject, type);
  return (
    event ??
    fail(
      "NOT_FOUND",
      `"${shortId(id)}" is not a ${type.type} event.`,
      `\`countersign log --type ${type.type}\` lists those.`,
    )
  );
}
