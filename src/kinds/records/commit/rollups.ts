import type { Trigger } from "../../../evidence/ingest/schema.ts";
import { eventById } from "../../../store/views/events.ts";
import { isOfType } from "../../../store/workspace/feature.ts";
import type { Action } from "../../../store/workspace/workspace.ts";
import { derivedId, subjectOf } from "../collections.ts";
import { keepJson } from "../save.ts";
import type { CommitResult } from "../schema/output.ts";
import { type CommitEvent, rollupRequested } from "./events.ts";

/** Makes a trigger for each record that a commit asks to have rolled up. */
export function queueRollups(action: Action, { payload }: CommitEvent, result: CommitResult): void {
  const cause = eventById(action.workspace.db, payload.trigger ?? "");
  const chain = isOfType(cause, rollupRequested)
    ? [...cause.payload.chain, cause.payload.record]
    : [];
  const changed = result.materialized_snapshot_refs;
  const asked = new Set(chain);

  for (const [index, { state_object_id: id, reason }] of result.queued_rollup_requests.entries()) {
    const record = subjectOf("record", id);
    if (asked.has(record)) continue;
    asked.add(record);
    const trigger: Trigger = {
      id: `${derivedId(result.id, "commit", "trigger.rollup")}.${index + 1}`,
      source: "agent_reasoning",
      created_at: result.created_at,
      actor_ref: action.call.actor,
      summary: reason,
      payload: { rollup_of: result.id },
      evidence_refs: changed.length > 0 ? changed : [id],
      candidate_state_refs: [id],
    };
    action.record(rollupRequested, `rollup:${trigger.id}`, {
      trigger: keepJson(action, trigger),
      record,
      proposal: payload.proposal,
      chain,
      madeFrom: [payload.result],
    });
  }
}
