import * as z from "zod";
import { derivedId } from "../collections.ts";
import { texts } from "../schema/fields.ts";
import { type ModelOutput, modelOutput } from "../schema/output.ts";
import type { ReviewPacket } from "../schema/packet.ts";

const { shape } = modelOutput;

/**
 * A model output without what the run knows itself: a model cannot get an id or a time wrong if it
 * is not asked for one. Lists that stay empty may be left out.
 */
export const answer = z.object({
  decision: shape.decision,
  observations: texts.default([]),
  state_proposals: shape.state_proposals.default([]),
  memory_proposals: shape.memory_proposals.default([]),
  promotion_proposals: shape.promotion_proposals.default([]),
  action_proposals: shape.action_proposals.default([]),
  rollup_requests: shape.rollup_requests.default([]),
  uncertainty: texts.default([]),
  missing_evidence: shape.missing_evidence.default([]),
  review_signal: z.object({
    summary: z.string().describe("One line for the inbox"),
    follow_up_refs: texts.default([]),
    blocked_reason: z.string().optional(),
  }),
});
export type Answer = z.output<typeof answer>;

/** The commit works out the signal's status and refs from what it really writes. */
export function outputOf(given: Answer, packet: ReviewPacket, run: string): ModelOutput {
  const idAs = (kind: string) => `${derivedId(packet.id, "review_packet", kind)}.${run}`;
  return {
    ...given,
    id: idAs("model_output"),
    review_packet_id: packet.id,
    review_signal: {
      ...given.review_signal,
      id: idAs("review"),
      trigger_id: String(packet.trigger.id),
      created_at: packet.created_at,
      status: given.decision === "no_op" ? "no_update_warranted" : "pending_approval",
      journal_entry_refs: [],
      memory_entry_refs: [],
      rollup_requests: given.rollup_requests,
    },
  };
}
