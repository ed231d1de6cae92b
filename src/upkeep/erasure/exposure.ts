import * as z from "zod";
import { runStarted } from "../../runners/events.ts";
import { writeCursor } from "../../store/log/cursors.ts";
import type { Log } from "../../store/log/port.ts";
import { eventById } from "../../store/views/events.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";

/** The last position of the log that a sync or an export may have taken along. */
const SENT_UP_TO = "sent";
const GIVEN_TO_MODELS = [runStarted.type, "context.given"];

export const exposure = z.enum(["sent", "received", "model"]);
export type Exposure = z.output<typeof exposure>;

const sentUpTo = async (log: Log) => Number((await log.getCursor(SENT_UP_TO)) ?? 0);

export const hasSent = async (log: Log) => (await sentUpTo(log)) > 0;

/** Call it before sending, which may be cut off, and after, for what was written meanwhile. */
export async function noteSending(log: Log): Promise<void> {
  const head = await log.head();
  if (head > (await sentUpTo(log))) await writeCursor(log, SENT_UP_TO, head);
}

/** The ways in which the content of some events has left this store. */
export async function exposuresOf({ ledger, db }: Workspace, holders: Iterable<string>) {
  const sent = await sentUpTo(ledger.log);
  const ways = new Set<Exposure>();
  for (const id of holders) {
    const event = eventById(db, id);
    if (!event) continue;
    if (GIVEN_TO_MODELS.includes(event.type)) ways.add("model");
    if ((await ledger.findById(id))?.arrival) ways.add("received");
    else if (event.position <= sent) ways.add("sent");
  }
  return exposure.options.filter((way) => ways.has(way));
}
