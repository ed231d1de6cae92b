import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { shortId } from "../../../base/ids.ts";
import type { Task } from "../../../runners/request.ts";
import { derivedId } from "../collections.ts";
import { commitOutput } from "../commit/commit.ts";
import { reviewTag } from "../commit/events.ts";
import type { StoredPacket } from "../commit/packets.ts";
import { isReviewed } from "../commit/queue.ts";
import { PROTECTED_FIELDS } from "../record.ts";
import { fields, texts } from "../schema/fields.ts";
import { type ModelOutput, modelOutput } from "../schema/output.ts";
import type { ReviewPacket } from "../schema/packet.ts";
import { stateRecord } from "../schema/record.ts";

const { shape } = modelOutput;

/**
 * A model output without what the run knows itself: a model cannot get an id or a time wrong if it
 * is not asked for one. Lists that stay empty may be left out.
 */
const answer = z.object({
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
function outputOf(given: Answer, packet: ReviewPacket, run: string): ModelOutput {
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

/** The fixture runner interprets nothing: it copies a reported field to the first record shown. */
function fixtureAnswer(packet: ReviewPacket, isOutdated: boolean): z.input<typeof answer> {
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

/** A patch is free-form in the answer's schema, and a blank record shows no example of an item. */
const patchable = stateRecord
  .pick({
    summary: true,
    status: true,
    owner_refs: true,
    situations: true,
    goals: true,
    blockers: true,
    open_questions: true,
    next_actions: true,
  })
  .partial();

const instructions = () =>
  [
    "You keep an organisation's records true. The packet holds one trigger, its evidence, and the records that it may bear on. Read it as the persona in persona_context would.",
    "Propose only what the evidence supports. Each proposal cites one or more refs from resolved_evidence, and changes only a record shown in state_context. Those in new_record_refs do not exist yet, and a patch starts them.",
    `A patch replaces each field that it names whole, so repeat the items of a list that should stay. It never names ${PROTECTED_FIELDS.join(", ")}.`,
    `A patch may add fields of its own. Those that every record has must fit this JSON Schema:\n${JSON.stringify(z.toJSONSchema(patchable))}`,
    "Give only the kinds in allowed_outputs. Say what you doubt in uncertainty, and what you would need in missing_evidence. Where nothing should change, decide no_op.",
  ].join("\n\n");

/** `once` refuses the answer if another commit has reviewed the trigger meanwhile. */
export function reviewTask(
  { event, packet }: StoredPacket,
  once: boolean,
  isOutdated = false,
): Task<Answer> {
  const { trigger, bases } = event.payload;
  return {
    name: "state.review",
    about: bases[0]?.subject,
    instructions: instructions(),
    parts: [
      {
        role: "packet",
        title: packet.id,
        addedBy: "system",
        source: event.id,
        ref: event.payload.packet,
      },
    ],
    output: answer,
    fixture: () => fixtureAnswer(packet, isOutdated),
    async finish(action, given, { runId, snapshotId, runner }) {
      if (once && trigger) {
        action.guard(reviewTag(trigger));
        if (await isReviewed(action.workspace, trigger, runner.isFixture)) {
          fail(
            "ALREADY_REVIEWED",
            "Another commit reviewed this trigger during the run.",
            "It needs nothing from you.",
          );
        }
      }
      const output = outputOf(given, packet, shortId(runId));
      const { id: commitEventId, payload } = await commitOutput(action, output, {
        byFixture: runner.isFixture,
        evidence: [snapshotId],
      });
      return { commitEventId, ...(payload.proposal && { proposalId: payload.proposal }) };
    },
  };
}
