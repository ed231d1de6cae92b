import { shortId } from "../../base/ids.ts";
import { describeProposed } from "../../review/propose.ts";
import { asAuthorOf, requireRefreshable, settledDescription } from "../../review/revise.ts";
import { proposed } from "../../review/schema.ts";
import { act } from "../../store/workspace/action.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { findStateProposal, proposalInput, requestsOnCurrent } from "./changes.ts";
import { choices, Merge } from "./merge.ts";
import { proposeChange } from "./propose.ts";

export const refresh = defineOperation({
  name: "state.refresh",
  summary: "Merge an overtaken proposal with the current versions, as a new revision",
  access: "write",
  input: proposalInput.extend(choices.shape),
  output: proposed,
  async run(call, { proposal, ...chosen }) {
    const { workspace } = call;
    const outcome = await act(call, async (action) => {
      const { review, revision, change } = await findStateProposal(workspace, proposal);
      requireRefreshable(action, review, revision);
      action.guard(...change.edits.map(({ subject }) => subject));
      const merge = new Merge(chosen);
      const requests = await requestsOnCurrent(workspace, change, merge);
      merge.requireSettled(`state refresh ${shortId(review.id)}`);
      return proposeChange(asAuthorOf(action, revision), requests, {
        revises: review.id,
        description:
          merge.collisions.length > 0 ? await settledDescription(action, revision) : undefined,
        evidence: revision.payload.evidence,
        origin: (await workspace.ledger.text(revision.payload.origin)) ?? undefined,
      });
    });
    return describeProposed(workspace, outcome);
  },
});
