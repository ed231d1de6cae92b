import * as z from "zod";
import { fail } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import { act } from "../store/workspace/action.ts";
import { requirePerson } from "../store/workspace/actor.ts";
import { idInput, messageInput } from "../store/workspace/fields.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import { proposalWithdrawn } from "./events.ts";
import { findTarget } from "./load.ts";
import { status } from "./schema.ts";
import { isFinished } from "./settle.ts";

export const withdraw = defineOperation({
  name: "withdraw",
  summary: "Take a proposal out of the inbox without a decision",
  access: "write",
  input: z.object({ proposal: idInput, message: messageInput.optional().describe("The reason") }),
  output: z.object({ proposalId: z.string(), status }),
  async run(call, { proposal, message }) {
    const { subject } = await act(call, async (action) => {
      const { review } = await findTarget(call.workspace, proposal);
      action.guard(review.id);
      const earlier = review.status === "withdrawn" && review.withdrawals.at(-1);
      if (earlier) return earlier;
      if (isFinished(review.status)) {
        fail(
          "ALREADY_DECIDED",
          `${shortId(review.id)} is ${review.status}.`,
          "Only a new decision can replace that.",
        );
      }
      if (!review.revisions.some(({ actor }) => actor === call.actor))
        requirePerson(call, "withdraw another's proposal");
      const revisions = review.heads.map(({ id }) => id);
      const body = message ? action.text(message) : undefined;
      return action.record(proposalWithdrawn, review.id, { revisions, body });
    });
    return {
      proposalId: subject,
      status: (await findTarget(call.workspace, subject)).review.status,
    };
  },
});
