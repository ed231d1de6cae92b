import * as z from "zod";
import { CountersignError } from "../base/errors.ts";
import { limits } from "../base/limits.ts";
import { act, signTogether } from "../store/workspace/action.ts";
import { refusal } from "../store/workspace/fields.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Action } from "../store/workspace/workspace.ts";
import { reviewComments } from "./comment.ts";
import { decided, decideInput, decideOn, describeDecided } from "./decide.ts";

const outcome = z.object({
  revision: z.string().describe("As it was given"),
  decided: decided.nullable(),
  error: refusal.nullable(),
});

export const decideEach = defineOperation({
  name: "decide.each",
  summary:
    "Make the same decision on several revisions; a refusal of one leaves the others decided",
  access: "person",
  input: decideInput.omit({ revision: true, replaces: true }).extend({
    revisions: z.array(decideInput.shape.revision).min(1).max(limits.pageItems),
    comments: z
      .record(z.string(), reviewComments)
      .optional()
      .describe("What goes with each decision, by the revision as it is given"),
  }),
  output: z.object({ results: z.array(outcome) }),
  async run(call, { revisions, comments = {}, ...choice }) {
    const results: z.output<typeof outcome>[] = [];
    const steps = revisions.map((revision, index) => {
      const own = new Map(Object.entries(comments)).get(revision);
      const input = { ...choice, revision, replaces: [], comments: own, inBulk: true };
      const step = index === 0 ? "" : `revision ${index}`;
      return { revision, step, decide: (action: Action) => decideOn(action, input) };
    });
    await signTogether(call, steps);
    // One after another: an acceptance can make the base of the next one stale.
    for (const { revision, step, decide } of steps) {
      try {
        const made = await act(call, decide, step);
        results.push({
          revision,
          decided: await describeDecided(call.workspace, made),
          error: null,
        });
      } catch (error) {
        if (!(error instanceof CountersignError) || error.code === "KEY_CONFLICT") throw error;
        results.push({ revision, decided: null, error: error.toJSON() });
      }
    }
    return { results };
  },
});
