import { fail } from "../../../base/errors.ts";
import { hashJson } from "../../../base/hash.ts";
import { canonicalJson } from "../../../base/json.ts";
import type { Trigger } from "../../../evidence/ingest/schema.ts";
import { loadReview } from "../../../review/load.ts";
import { eventById } from "../../../store/views/events.ts";
import { isOfType } from "../../../store/workspace/feature.ts";
import type { Action } from "../../../store/workspace/workspace.ts";
import { addressOf, type Collection, derivedId, subjectOf } from "../collections.ts";
import type { Draft } from "../draft.ts";
import { govern } from "../governance.ts";
import { asTitle, recordDraft } from "../propose.ts";
import { keepJson } from "../save.ts";
import type { CommitResult, ModelOutput, Objection } from "../schema/output.ts";
import { checkOutput, requestsOf, requireSameBases } from "./check.ts";
import { type CommitEvent, outputCommitted, rollupRequested } from "./events.ts";
import { findPacket } from "./packets.ts";
import { findCommit, inStatus } from "./results.ts";

interface CommitOptions {
  /** A trace gives the time; everyone else's is the clock's. */
  at?: string;
  /** Further events for the proposal to cite, such as a run's snapshot. */
  evidence?: readonly string[];
  byFixture?: boolean;
}

export const commitIdOf = ({ id }: ModelOutput) => derivedId(id, "model_output", "commit");

/** Checks a model's output, and records it with all that follows from it, or with why it was refused. */
export async function commitOutput(
  action: Action,
  output: ModelOutput,
  { at = new Date().toISOString(), evidence = [], byFixture }: CommitOptions = {},
): Promise<CommitEvent> {
  const { actor, workspace } = action.call;
  const id = commitIdOf(output);
  action.guard(`commit:${id}`);
  const earlier = findCommit(workspace, id);
  if (earlier) return sameAs(action, earlier, output);

  const stored = (await findPacket(workspace, output.review_packet_id)) ?? noSuchPacket(output);
  const { packet, event } = stored;
  const triggerId =
    typeof packet.trigger.id === "string" ? packet.trigger.id : output.review_signal.trigger_id;
  const requests = requestsOf(output, { actor, at, triggerId });
  const { draft, refused: faults } = await checkOutput(action, output, requests, stored);
  const persona = String(packet.persona_context.persona.id);
  const verdict = await govern(action, draft.requests, [actor, persona]);
  const refused = [...faults, ...verdict.refused];
  const result = resultOf(output, at, draft, refused, verdict.waiting);

  const goesOn = result.status !== "rejected" && requests.length > 0;
  if (goesOn) requireSameBases(draft, stored);
  const wording = {
    new: true,
    title: asTitle(output.review_signal.summary),
    description: descriptionOf(output),
    origin: triggerId,
    evidence: [...event.payload.evidence, event.id, ...evidence],
  };
  const revision = goesOn
    ? await recordDraft(asReviewOf(action, triggerId), draft, verdict, wording)
    : undefined;

  const { trigger } = event.payload;
  const shown = revision ? result : inStatus(result, result.status);
  const commit = action.record(outputCommitted, `commit:${id}`, {
    result: keepJson(action, shown),
    output: keepJson(action, output),
    packet: event.id,
    trigger,
    proposal: revision?.subject,
    trial: byFixture && !revision ? true : undefined,
    madeFrom: [event.payload.packet],
  });
  queueRollups(action, commit, shown);
  return commit;
}

/**
 * A trigger's first proposal has the same id on every replica. Reviews that were made apart are then
 * competing revisions of one proposal once they meet, and a person decides between them.
 */
function asReviewOf(action: Action, triggerId: string): Action {
  const subject = hashJson(["review of", triggerId]);
  action.guard(subject);
  const isTaken = loadReview(action.workspace.db, subject);
  return isTaken ? action : { ...action, newSubject: () => subject };
}

function resultOf(
  output: ModelOutput,
  at: string,
  draft: Draft,
  refused: Objection[],
  waiting: Objection[],
): CommitResult {
  const edited = (name: Collection) =>
    draft.edits
      .map(({ subject }) => addressOf(subject))
      .flatMap(({ collection, id }) => (collection === name ? id : []));
  const status = () => {
    if (refused.length > 0 || output.decision === "reject") return "rejected";
    if (waiting.length > 0) return "pending_approval";
    return draft.requests.some(({ type }) => type !== "action") ? "accepted" : "no_op";
  };
  return {
    id: commitIdOf(output),
    model_output_id: output.id,
    created_at: at,
    status: status(),
    accepted_journal_entry_refs: draft.edits.flatMap(({ journal }) => journal.map(({ id }) => id)),
    accepted_memory_entry_refs: draft.requests.flatMap((request) =>
      request.type === "memory" ? request.memory.id : [],
    ),
    materialized_snapshot_refs: edited("record"),
    queued_rollup_requests: output.rollup_requests,
    pending_approvals: waiting,
    rejected_proposals: refused,
    review_signal: output.review_signal,
  };
}

function descriptionOf({ observations, uncertainty, missing_evidence }: ModelOutput): string {
  const missing = missing_evidence.map((each) => `${each.summary} (${each.needed_ref_or_source})`);
  return Object.entries({
    Observed: observations,
    Uncertain: uncertainty,
    "Missing evidence": missing,
  })
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => [`${heading}:`, ...lines.map((line) => `- ${line}`)].join("\n"))
    .join("\n\n");
}

async function sameAs(
  { workspace }: Action,
  earlier: CommitEvent,
  output: ModelOutput,
): Promise<CommitEvent> {
  const kept = await workspace.ledger.findJson(earlier.payload.output);
  if (kept === undefined || canonicalJson(kept) === canonicalJson(output)) return earlier;
  return fail(
    "KEY_CONFLICT",
    `Another output was already committed as ${output.id}.`,
    "Nothing was stored. Give this one an id of its own.",
  );
}

function noSuchPacket({ review_packet_id: id }: ModelOutput): never {
  return fail(
    "NOT_FOUND",
    `The output answers packet "${id}", which is not stored here.`,
    "Build it with `countersign packet`, or load it with `countersign state import`.",
  );
}

/** Makes a trigger for each record that a commit asks to have rolled up. */
function queueRollups(action: Action, { payload }: CommitEvent, result: CommitResult): void {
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
