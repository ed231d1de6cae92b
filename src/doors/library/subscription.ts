import type * as z from "zod";
import { type eventSummary, summarize } from "../../evidence/stream/log.ts";
import { eventsAfter } from "../../store/views/events.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";

const PAGE_EVENTS = 200;

export type EventSummary = z.output<typeof eventSummary>;

export interface Subscription {
  /** The `position` of the last event that you handled; 0 for all. By default, from now on. */
  after?: number;
  /** Only events of these types, such as `decision.made`. */
  types?: readonly string[];
  /** Ends the subscription, as leaving the loop does. */
  signal?: AbortSignal;
}

/** Holds nothing between two events, so a reader may take its time or simply stop. */
export async function* follow(
  workspace: Workspace,
  after: number,
  types: Subscription["types"],
  signal: AbortSignal,
): AsyncGenerator<EventSummary, undefined> {
  const { ledger, db } = workspace;
  for (let position = after; !signal.aborted; ) {
    const head = await ledger.log.head();
    const events = eventsAfter(await db.refresh(), position, PAGE_EVENTS, types);
    if (events.length === 0) await ledger.log.changed(head, signal);
    for (const event of events) {
      if (signal.aborted) return;
      position = event.position;
      yield await summarize(workspace, event);
    }
  }
}
