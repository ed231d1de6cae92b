import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { shortId } from "../../../base/ids.ts";
import type { Task } from "../../../runners/task.ts";
import { commitOutput } from "../commit/commit.ts";
import { reviewTag } from "../commit/events.ts";
import type { StoredPacket } from "../commit/packets.ts";
import { isReviewed } from "../commit/queue.ts";
import { PROTECTED_FIELDS } from "../patch.ts";
import { stateRecord } from "../schema/record.ts";
import { type Answer, answer, outputOf } from "./answer.ts";
import { fixtureAnswer } from "./fixture.ts";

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
