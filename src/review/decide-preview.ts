import * as z from "zod";
import { CountersignError } from "../base/errors.ts";
import { limits } from "../base/limits.ts";
import { uncommittedAction } from "../store/workspace/action.ts";
import { refusal } from "../store/workspace/fields.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Call } from "../store/workspace/workspace.ts";
import { decideInput, fullIds, readState, recordEvents } from "./decide.ts";
import type { DecisionCommand, DecisionState } from "./decision-rules.ts";
import { decisionValue } from "./events.ts";
import { findTarget } from "./load.ts";
import { decisionsOn, isAcceptance, settle } from "./settle.ts";

const outcome = z.object({
  revisionId: z.string(),
  value: decisionValue,
  refusal: refusal.nullable(),
  replaces: z.array(z.string()).describe("All that it would replace, your own decision included"),
  overturns: z.boolean().describe("It goes against an acceptance that stands"),
  ambiguous: z.boolean().describe("The proposal would be ambiguous afterwards"),
});

export const previewDecision = defineOperation({
  name: "decide.preview",
  summary: "Say what each decision on some revisions would do, or why it would be refused",
  access: "read",
  input: decideInput.pick({ track: true, replaces: true }).extend({
    revisions: z.array(decideInput.shape.revision).min(1).max(limits.pageItems),
    inBulk: z.boolean().default(false).describe("As `decide.each` would decide"),
  }),
  output: z.object({ outcomes: z.array(outcome) }),
  async run(call, { revisions, ...choice }) {
    const outcomes: z.output<typeof outcome>[] = [];
    for (const id of revisions) {
      const target = await findTarget(call.workspace, id);
      const state = await readState(call.workspace, target.review, target.revision);
      const replaces = fullIds(target, choice.replaces);
      for (const value of decisionValue.options) {
        const command = { ...choice, value, replaces, actor: call.actor, overturn: true };
        outcomes.push(await outcomeOf(call, state, command));
      }
    }
    return { outcomes };
  },
});

/** It runs the code that deciding runs and commits nothing, so the two cannot disagree. */
async function outcomeOf(call: Call, state: DecisionState, command: DecisionCommand) {
  const { review, revision } = state;
  const about = { revisionId: revision.id, value: command.value };
  try {
    const decision = await recordEvents(uncommittedAction(call), state, command);
    const isNew = !review.decisions.includes(decision);
    const wasAccepted = decisionsOn(review, revision).some(({ payload }) =>
      isAcceptance(payload.value),
    );
    const after = settle({ ...review, decisions: [...review.decisions, decision] });
    return {
      ...about,
      refusal: null,
      replaces: isNew ? decision.payload.replaces : [],
      overturns: isNew && wasAccepted && !isAcceptance(command.value),
      ambiguous: after?.status === "ambiguous",
    };
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    return { ...about, refusal: error.toJSON(), replaces: [], overturns: false, ambiguous: false };
  }
}
