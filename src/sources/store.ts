import * as z from "zod";
import { fail } from "../base/errors.ts";
import { type SourceEvent, sourceEvent } from "../evidence/ingest/schema.ts";
import { ingestEvents } from "../evidence/ingest/store.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import type { Write } from "../store/workspace/write.ts";
import type { Source } from "./settings.ts";

/** Stores what a module found, and returns how many of the events were new. */
export async function storeEvents(
  workspace: Workspace,
  source: Source,
  found: readonly unknown[],
  conditions?: Write["conditions"],
): Promise<number> {
  const events = found.map((event) => withRecord(checkedEvent(event), source));
  const results = await ingestEvents(workspace, events, conditions);
  return results.filter(({ created }) => created).length;
}

export function withRecord(event: SourceEvent, { record }: Source): SourceEvent {
  if (!record) return event;
  const candidates = new Set([record, ...(event.candidate_state_refs ?? [])]);
  return { ...event, candidate_state_refs: [...candidates] };
}

export function checkedEvent(found: unknown): SourceEvent {
  const parsed = sourceEvent.safeParse(found);
  if (parsed.success) return parsed.data;
  return fail(
    "INVALID_INPUT",
    `The module gave an invalid source event: ${z.prettifyError(parsed.error)}`,
    "Its page was not stored, and the cursor stays before it. Mend the module, then pull again.",
  );
}
