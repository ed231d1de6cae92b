import { isDeepStrictEqual } from "node:util";
import type * as z from "zod";
import { fields } from "../schema/fields.ts";
import type { ReviewPacket } from "../schema/packet.ts";
import type { Answer, answer } from "./answer.ts";

/** The fixture runner interprets nothing: it copies a reported field to the first record shown. */
export function fixtureAnswer(packet: ReviewPacket, isOutdated: boolean): z.input<typeof answer> {
  const { summary, payload } = packet.trigger;
  const { field, new_value } = fields.safeParse(fields.safeParse(payload).data?.change).data ?? {};
  const [record] = packet.state_context.snapshots;
  const differs =
    record &&
    !isOutdated &&
    typeof field === "string" &&
    new_value !== undefined &&
    !isDeepStrictEqual(record[field], new_value);
  const state_proposals: Answer["state_proposals"] = differs
    ? [
        {
          target_state_object_id: String(record.id),
          update_class: "direct",
          interpretation: String(summary),
          state_patch: { [field]: new_value },
          evidence_refs: packet.evidence_packet.resolved_evidence.map(({ ref }) => ref),
          uncertainty: [],
          approval_required: false,
        },
      ]
    : [];
  return {
    decision: differs ? "propose_updates" : "no_op",
    observations: ["The fixture runner made this; no model read the trigger."],
    state_proposals,
    review_signal: { summary: String(summary) },
  };
}
