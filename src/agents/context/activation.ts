import * as z from "zod";
import { shortId } from "../../base/ids.ts";
import { keepJson } from "../../kinds/records/save.ts";
import { act } from "../../store/workspace/action.ts";
import { idInput, titleInput } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Action, Workspace } from "../../store/workspace/workspace.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { agentActivated, contextGiven } from "./events.ts";
import { describeGiven, stalenessOf } from "./packages.ts";
import { named, oneLine } from "./quoting.ts";
import { type Activation, activation, responseType } from "./schema.ts";
import { findStored, recordOnce } from "./stored.ts";
import { bullets, headed } from "./text.ts";

type Terms = Pick<
  Activation,
  "id" | "package_id" | "consumer_ref" | "created_at" | "activation_goal" | "expected_response_type"
>;

export const activate = defineOperation({
  name: "context.activate",
  summary: "Set an agent a goal within one package, and record what it may and may not do",
  access: "write",
  input: z.object({
    package: idInput,
    goal: titleInput.describe("What the agent is to do"),
    expects: responseType.default("proposal").describe("The kind of response"),
    consumer: titleInput.optional().describe("Who is to act; by default, the caller"),
  }),
  output: z.object({ activationId: z.string(), text: z.string(), activation }),
  async run(call, input) {
    const { id } = await act(call, (action) =>
      recordActivation(action, {
        id: action.newSubject(),
        package_id: input.package,
        consumer_ref: input.consumer ?? call.actor,
        created_at: new Date().toISOString(),
        activation_goal: input.goal,
        expected_response_type: input.expects,
      }),
    );
    return describeActivation(call.workspace, id);
  },
});

/** A stale package still activates, with the same actions; the agent is told to refresh it. */
export async function recordActivation(action: Action, terms: Terms) {
  const { workspace } = action;
  const event = findStored(workspace.db, contextGiven, terms.package_id);
  const { package: given } = await describeGiven(workspace, event);
  const at = new Date(terms.created_at);
  const { expired, changedRefs } = stalenessOf(workspace, event.position, given, at);
  const actions = (needApproval: boolean) =>
    given.available_actions
      .filter(({ approval_required = false }) => approval_required === needApproval)
      .flatMap(({ id }) => id ?? []);
  const mustRefresh =
    expired || changedRefs.length > 0 || given.freshness.requires_refresh_before_external_action;

  const value: Activation = {
    ...terms,
    type: "agent_activation",
    package_id: given.id,
    allowed_action_refs: actions(false),
    prohibited_action_refs: actions(true),
    evidence_refs: [...new Set([given.id, ...given.evidence_context.evidence_refs])],
    freshness: { ...given.freshness, stale_at_activation: expired, changed_refs: changedRefs },
    capture_policy: {
      mode: "capture_required",
      store_raw_response: true,
      response_becomes_truth: false,
      next_review_required: true,
    },
    instructions: [
      "Work from the package below, and name the evidence that you rely on.",
      "Take no prohibited action. Propose it, and a person will decide.",
      "Your response is kept as evidence. It changes nothing until it is reviewed.",
      ...(expired ? [`The package expired at ${given.freshness.valid_until}.`] : []),
      ...changedRefs.map((ref) => `${named(ref)} has changed since the package was made.`),
      ...(mustRefresh ? ["Refresh the context before any outside action."] : []),
    ],
  };
  const payload = { record: keepJson(action, value), madeFrom: [event.payload.record] };
  return recordOnce(action, agentActivated, value.id, payload);
}

export async function describeActivation(workspace: Workspace, id: string) {
  const { db } = workspace;
  const { payload } = findStored(db, agentActivated, id);
  const value = await forModel(workspace, await workspace.ledger.json<Activation>(payload.record));
  const given = await describeGiven(workspace, findStored(db, contextGiven, value.package_id));
  const text = [
    `# Activation ${named(shortId(value.id))} for ${named(value.consumer_ref)}`,
    `Goal: ${oneLine(value.activation_goal)}`,
    `Expected response: ${value.expected_response_type}`,
    ...headed("Instructions", bullets(value.instructions)),
    ...headed("Allowed actions", bullets(value.allowed_action_refs.map(named))),
    ...headed("Prohibited actions", bullets(value.prohibited_action_refs.map(named))),
    "",
    given.text,
  ].join("\n");
  return { activationId: value.id, text, activation: value };
}
