import * as z from "zod";
import { fields, name, texts, time } from "./fields.ts";
import { memoryFields } from "./memory.ts";
import { proposalType } from "./policy.ts";
import { actionProposal, rollupRequest, updateClass } from "./record.ts";

const grounded = { evidence_refs: texts, approval_required: z.boolean() };

const stateProposal = z.looseObject({
  target_state_object_id: z.string(),
  update_class: updateClass,
  interpretation: z.string(),
  state_patch: fields,
  uncertainty: texts,
  ...grounded,
});

const promotionProposal = z.looseObject({
  source_memory_refs: texts,
  target_state_object_id: z.string(),
  rationale: z.string(),
  proposed_state_patch: fields,
  ...grounded,
});

const reviewSignal = z.looseObject({
  id: z.string(),
  trigger_id: z.string(),
  created_at: time,
  status: z.enum([
    "no_update_warranted",
    "committed",
    "pending_approval",
    "rejected",
    "evidence_missing",
    "rollup_queued",
    "needs_follow_up",
  ]),
  summary: z.string(),
  journal_entry_refs: texts,
  memory_entry_refs: texts,
  rollup_requests: z.array(rollupRequest),
  follow_up_refs: texts,
  blocked_reason: z.string().optional(),
});

export const missingEvidence = z.looseObject({
  summary: z.string(),
  needed_ref_or_source: z.string(),
});

export const modelOutput = z.looseObject({
  id: name,
  review_packet_id: z.string(),
  decision: z.enum(["no_op", "propose_updates", "needs_approval", "needs_evidence", "reject"]),
  observations: texts,
  state_proposals: z.array(stateProposal),
  memory_proposals: z.array(memoryFields.extend(grounded)),
  promotion_proposals: z.array(promotionProposal),
  action_proposals: z.array(actionProposal),
  rollup_requests: z.array(rollupRequest),
  uncertainty: texts,
  missing_evidence: z.array(missingEvidence),
  review_signal: reviewSignal,
});
export type ModelOutput = z.output<typeof modelOutput>;

/** Why one proposal waits, or was refused. */
export const objection = z.looseObject({
  proposal_type: z.enum([...proposalType.options, "rollup"]),
  summary: z.string(),
  reason: z.string(),
  target_ref: z.string().optional(),
  unresolved_refs: texts.optional(),
});
export type Objection = z.output<typeof objection>;

export const commitStatus = z.enum(["accepted", "pending_approval", "rejected", "no_op"]);

export const commitResult = z.looseObject({
  id: name,
  model_output_id: z.string(),
  created_at: time,
  status: z.enum([...commitStatus.options, "partial"]),
  accepted_journal_entry_refs: texts,
  accepted_memory_entry_refs: texts,
  materialized_snapshot_refs: texts,
  queued_rollup_requests: z.array(rollupRequest),
  pending_approvals: z.array(objection),
  rejected_proposals: z.array(objection),
  review_signal: fields,
});
export type CommitResult = z.output<typeof commitResult>;
