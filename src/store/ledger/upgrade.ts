import { type History, historyOf, stepsFrom } from "../../base/formats.ts";
import type { StoredEntry } from "../log/port.ts";
import {
  isReadable,
  parseEntry,
  type Statement,
  type StoredEvent,
  type Unreadable,
} from "./event.ts";

/** Pure: it words a statement of one format as the next format would. */
type Upgrade = (statement: Statement) => Statement;

const eventHistory = historyOf<Upgrade>("event", []);

/** An event as today's rules read it. What is stored, hashed and signed stays as it was written. */
export function upgraded(
  entry: StoredEntry,
  history: History<Upgrade> = eventHistory,
): StoredEvent | Unreadable {
  const event = parseEntry(entry, history.current);
  if (!isReadable(event) || event.format === history.current) return event;
  const { id, position, format, type, payload } = event;
  const asWritten = { type, payload };
  try {
    const steps = stepsFrom(history, format, "The event");
    const statement = steps.reduce<Statement>(
      (each, step) => step(each),
      structuredClone(asWritten),
    );
    return { ...event, ...statement, asWritten };
  } catch {
    // The cause is not passed on, since it might quote the record.
    return { id, position, format, unreadable: "outdated" };
  }
}
