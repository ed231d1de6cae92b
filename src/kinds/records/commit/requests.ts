import type { Request } from "../change.ts";
import type { ModelOutput } from "../schema/output.ts";
import type { JournalEntry } from "../schema/record.ts";

/** Who really made a commit, and when. Nothing that the output says of either is believed. */
export interface Stamp {
  actor: string;
  at: string;
  triggerId: string;
}

/** An output's proposals, in the order in which they are checked and applied. */
export function requestsOf(output: ModelOutput, { actor, at, triggerId }: Stamp): Request[] {
  const { journal_entry_refs, memory_entry_refs } = output.review_signal;
  const stem = output.id.replace(/^model_output\./, "");
  const entryFor = (target: string, id?: string) =>
    ({
      id: id || `journal.${target.replace(/^state\./, "")}.${stem}`,
      state_object_id: target,
      created_at: at,
      actor_ref: actor,
      source: "agent_reasoning",
      trigger_ref: triggerId,
      rollup_requests: output.rollup_requests,
      proposed_actions: output.action_proposals,
    }) satisfies Partial<JournalEntry>;

  const states = output.state_proposals.map((proposal, index): Request => {
    const { update_class, interpretation, state_patch, evidence_refs, uncertainty } = proposal;
    const entry = {
      ...entryFor(proposal.target_state_object_id, journal_entry_refs[index]),
      update_class,
      interpretation,
      state_patch,
      evidence_refs,
      uncertainty,
    };
    return { type: "state", approvalRequired: proposal.approval_required, entry };
  });
  // Citations are captured from real files, so a model's own are not kept.
  const memories = output.memory_proposals.map(
    ({ approval_required, citations: _, ...proposal }, index): Request => {
      const derived = `memory.${proposal.agent_ref.replace(/^persona\./, "")}.${proposal.memory_key}`;
      const id = (memory_entry_refs[index] || derived).replace(/[/\\]/g, ".");
      return {
        type: "memory",
        approvalRequired: approval_required,
        memory: { ...proposal, id, created_at: at },
      };
    },
  );
  const promotions = output.promotion_proposals.map(
    (proposal): Request => ({
      type: "promotion",
      memories: proposal.source_memory_refs,
      entry: {
        ...entryFor(proposal.target_state_object_id),
        update_class: "interpretive",
        interpretation: proposal.rationale,
        state_patch: proposal.proposed_state_patch,
        evidence_refs: proposal.evidence_refs,
        uncertainty: [],
      },
    }),
  );
  const actions = output.action_proposals.map(
    (proposal, index): Request => ({
      type: "action",
      approvalRequired: proposal.approval_required,
      action: { ...proposal, id: `action.${stem}.${index + 1}`, created_at: at },
    }),
  );
  return [...states, ...memories, ...promotions, ...actions];
}
