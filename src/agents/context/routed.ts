import * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { StoredSourceEvent } from "../../evidence/ingest/read.ts";
import { instant } from "../../evidence/ingest/schema.ts";
import { derivedId } from "../../kinds/records/collections.ts";
import { findCommit, readCommit } from "../../kinds/records/commit/results.ts";
import { findTrigger } from "../../kinds/records/commit/triggers.ts";
import { readAll, readEach } from "../../kinds/records/read.ts";
import { keepJson } from "../../kinds/records/save.ts";
import { texts } from "../../kinds/records/schema/fields.ts";
import type { CommitResult } from "../../kinds/records/schema/output.ts";
import type { ContentRef } from "../../store/ledger/content.ts";
import { act } from "../../store/workspace/action.ts";
import { idInput, messageInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action } from "../../store/workspace/workspace.ts";
import { changeRouted } from "./events.ts";
import { routeTo } from "./routing.ts";
import { type RecentChange, recentChange, route } from "./schema.ts";
import { recordOnce } from "./stored.ts";

const FRESH_MS = 7 * 24 * 60 * 60 * 1000;

const routeInput = z.object({
  sourceEvent: idInput,
  commit: idInput.optional().describe("The commit that reviewed it"),
  summary: messageInput.optional().describe("By default, the source event's"),
  routes: z.array(route).optional().describe("By default, from what each persona watches"),
  hints: texts.optional(),
  watermarks: texts.optional(),
  staleAfter: instant.optional().describe("By default, in a week"),
  requiresRefresh: z
    .boolean()
    .optional()
    .describe("Have readers check the source before any outside action"),
});

export const routeChange = defineOperation({
  name: "context.route",
  summary: "Record who is told of a source event, in place of what their watched domains imply",
  access: "write",
  input: routeInput,
  output: z.object({ change: recentChange }),
  async run(call, input) {
    const { payload } = await act(call, (action) =>
      recordRouting(action, input, new Date().toISOString()),
    );
    return { change: await call.workspace.ledger.json<RecentChange>(payload.record) };
  },
});

export async function recordRouting(
  action: Action,
  input: z.output<typeof routeInput>,
  at: string,
) {
  const { workspace } = action;
  const { observed, trigger } = await findTrigger(workspace, input.sourceEvent);
  if (!observed) fail("INVALID_INPUT", `${input.sourceEvent} is a rollup.`, "Name a source event.");
  const { event } = observed;
  const commit = input.commit ? await requireCommit(action, input.commit) : undefined;
  const affected = affectedBy(observed, commit);
  const records = (await readEach(workspace, "record", affected)).map(({ value }) => value);
  const reach = { records, candidates: event.candidate_persona_refs };
  const personas = await readAll(workspace, "persona");

  const change: RecentChange = {
    id: changeIdOf(observed),
    created_at: at,
    occurred_at: event.occurred_at,
    observed_at: event.observed_at,
    source_system: event.source_system,
    source_event: event.source_event,
    source_event_id: event.source_event_id ?? event.id,
    summary: input.summary ?? event.summary,
    source_refs: event.source_refs,
    trigger_refs: [trigger.id],
    affected_state_refs: affected,
    journal_entry_refs: commit?.accepted_journal_entry_refs ?? [],
    commit_refs: commit ? [commit.id] : [],
    candidate_persona_routes: input.routes ?? personas.map(({ value }) => routeTo(value, reach)),
    opportunity_class_hints: input.hints ?? [],
    freshness: {
      watermark_refs: input.watermarks ?? [],
      stale_after: input.staleAfter ?? new Date(Date.parse(at) + FRESH_MS).toISOString(),
      requires_refresh_before_external_action: input.requiresRefresh ?? false,
    },
  };
  return recordChange(action, change, [observed.ref]);
}

export function recordChange(action: Action, change: RecentChange, madeFrom: ContentRef[] = []) {
  return recordOnce(action, changeRouted, change.id, {
    record: keepJson(action, change),
    madeFrom,
  });
}

export function changeIdOf({ event }: StoredSourceEvent): string {
  return derivedId(event.id, "source", "recent");
}

export function affectedBy({ event }: StoredSourceEvent, commit?: CommitResult): string[] {
  return [
    ...new Set([
      ...(event.candidate_state_refs ?? []),
      ...(commit?.materialized_snapshot_refs ?? []),
      ...(commit?.queued_rollup_requests ?? []).map(({ state_object_id }) => state_object_id),
    ]),
  ];
}

async function requireCommit({ workspace }: Action, id: string): Promise<CommitResult> {
  const event =
    findCommit(workspace, id) ??
    fail("NOT_FOUND", `There is no commit "${id}".`, "`countersign log --type output` lists them.");
  return (await readCommit(workspace, event)).commit;
}
