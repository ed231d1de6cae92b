import * as z from "zod";
import { ID_PATTERN } from "../../base/ids.ts";
import { evidenceFor, sourceEventById } from "../../evidence/ingest/read.ts";
import { eventSummary } from "../../evidence/stream/log.ts";
import { summarizeEvents } from "../../evidence/stream/summaries.ts";
import { findEvidence } from "../../review/propose.ts";
import { factById } from "../../store/views/events.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { readCurrent } from "./read.ts";

export const citedRef = z.object({
  ref: z.string(),
  event: eventSummary.nullable().describe("What the ref names in this ledger, if anything"),
});

/** The event behind a ref: an event's id, a source event's id or source ref, a record or a memory entry. */
export async function eventBehind(workspace: Workspace, ref: string): Promise<string | undefined> {
  if (ID_PATTERN.test(ref) && factById(await workspace.views.current(), ref)) return ref;
  const observed =
    (await sourceEventById(workspace, ref)) ?? (await evidenceFor(workspace, ref))[0];
  if (observed) return observed.eventId;
  return (
    (await readCurrent(workspace, "record", ref)) ?? (await readCurrent(workspace, "memory", ref))
  )?.version.id;
}

/** What someone typed as evidence, with the ref that a journal keeps for it. */
export async function cite(
  workspace: Workspace,
  given: string,
): Promise<{ ref: string; eventId: string }> {
  const named = await eventBehind(workspace, given);
  if (named) return { ref: given, eventId: named };
  const [eventId = given] = await findEvidence(workspace, [given]);
  return { ref: eventId, eventId };
}

export function describeRefs(workspace: Workspace, refs: readonly string[]) {
  return Promise.all(
    refs.map(async (ref) => {
      const [event = null] = await summarizeEvents(workspace, [
        (await eventBehind(workspace, ref)) ?? "",
      ]);
      return { ref, event };
    }),
  );
}
