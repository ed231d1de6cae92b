import { fail } from "../../base/errors.ts";
import { shortId } from "../../base/ids.ts";
import type { LedgerEvent } from "../ledger/event.ts";
import { eventById } from "../views/events.ts";
import type { Database } from "../views/view.ts";
import { isOfType } from "./feature.ts";
import type { EventType } from "./workspace.ts";

/** A subject, or one event of it. */
export interface Found {
  subject: string;
  event?: LedgerEvent;
}

/** Finds the subject or event that an id, or a unique prefix of one, stands for. */
export function lookUp(db: Database, given: string): Found {
  if (db.get("SELECT 1 FROM events WHERE subject = ?", given)) return { subject: given };
  const [id, other] = idsStartingWith(db, given.trim().toLowerCase());
  if (!id) {
    fail(
      "NOT_FOUND",
      `Nothing here has the id "${given}".`,
      "`countersign inbox` and `countersign log` list ids.",
    );
  }
  if (other) {
    fail(
      "INVALID_INPUT",
      `"${given}" starts more than one id, such as ${shortId(id)} and ${shortId(other)}.`,
      "Type more of the id.",
    );
  }
  const event = eventById(db, id);
  return { subject: event?.subject ?? id, event };
}

export function lookUpEvent<Payload>(
  db: Database,
  given: string,
  type: EventType<Payload>,
): LedgerEvent<Payload> {
  const { event } = lookUp(db, given);
  if (isOfType(event, type)) return event;
  return fail(
    "NOT_FOUND",
    `"${shortId(given)}" is not a ${type.type} event.`,
    `\`countersign log --type ${type.type}\` lists those.`,
  );
}

function idsStartingWith(db: Database, prefix: string): string[] {
  if (!/^[0-9a-f]+$/.test(prefix)) return [];
  // The first and the last match are the same id only when the prefix is unique.
  const ends = (column: string) =>
    ["min", "max"].map(
      (end) => `SELECT ${end}(${column}) AS id FROM events WHERE ${column} BETWEEN ?1 AND ?2`,
    );
  const sql = [...ends("id"), ...ends("subject")].join(" UNION ");
  return db.all<{ id: string | null }>(sql, prefix, `${prefix}g`).flatMap(({ id }) => id ?? []);
}
