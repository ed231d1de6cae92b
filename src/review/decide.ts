import * as z from "zod";
import { shortId } from "../base/ids.ts";
import { isPasskey } from "../store/ledger/passkey.ts";
import { act, type Outcome } from "../store/workspace/action.ts";
import { idInput, messageInput } from "../store/workspace/fields.ts";
import { lookUp } from "../store/workspace/lookup.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import { watcherOf } from "../store/workspace/watcher.ts";
import type { Action, Workspace } from "../store/workspace/workspace.ts";
import { appliedVersions, recordEffect } from "./apply.ts";
import { addComments, reviewComments } from "./comment.ts";
import {
  type DecisionCommand,
  type DecisionState,
  decisionEvents,
  refuseStale,
} from "./decision-rules.ts";
import { type Decision, decisionMade, decisionValue, type Revision } from "./events.ts";
import { findTarget, type Target } from "./load.ts";
import { followedBy, overruleAcceptances } from "./overrule.ts";
import { status, trackInput } from "./schema.ts";
import { decisionsOn, type Review } from "./settle.ts";
import { versionsAppendedBy } from "./versions.ts";

export const decideInput = z.object({
  revision: idInput.describe("The revision that was read"),
  value: decisionValue,
  message: messageInput.optional().describe("The reason"),
  track: trackInput.describe("The lane of review, such as security"),
  replaces: z
    .array(idInput)
    .default([])
    .describe("Others' decisions, or competing revisions; your own decision is always replaced"),
  overturn: z.boolean().optional().describe("Confirms that it may undo your acceptance"),
  comments: reviewComments.optional().describe("Recorded with the decision, or not at all"),
  readAll: z
    .boolean()
    .optional()
    .describe("If false, later rounds leave out only the files that were marked as read"),
});

export const decided = z.object({
  decisionId: z.string(),
  proposalId: z.string(),
  revisionId: z.string(),
  status,
  versionIds: z.array(z.string()),
  counts: z.boolean().describe("False where the settings require an enrolled key, and it has none"),
});

export const decide = defineOperation({
  name: "decide",
  summary: "Accept or reject one revision, or ask for changes to it",
  access: "person",
  input: decideInput,
  output: decided,
  async run(call, input) {
    const outcome = await act(call, (action) => decideOn(action, input));
    return describeDecided(call.workspace, outcome);
  },
});

type Choice = Omit<DecisionCommand, "actor">;

/** A person's decision. `amended` is what they accept in place of the proposed change. */
export async function decideOn(
  action: Action,
  input: z.output<typeof decideInput> & Pick<Choice, "amended" | "inBulk">,
): Promise<Decision> {
  const { revision: id, comments = [], ...choice } = input;
  const target = await findTarget(action.workspace, id);
  const { review, revision, namesRevision } = target;
  action.guard(review.id);
  // Whoever changes their mind on the last revision means that one.
  const isKnown = review.decisions.some(
    ({ actor, payload }) => actor === action.call.actor && payload.revision === revision.id,
  );
  if (!namesRevision && !isKnown && review.revisions.length > 1) {
    const message = `${shortId(review.id)} has several revisions, so its id does not say which you read.`;
    refuseStale(review, message);
  }
  const decision = await recordDecision(action, review, revision, {
    ...choice,
    replaces: fullIds(target, choice.replaces),
    follows: await followedBy(action, revision, choice.value),
    hasComments: comments.length > 0,
    addsPasskey: await addsPasskey(action, target),
  });
  if (choice.value === "rejected" && !review.decisions.includes(decision)) {
    await overruleAcceptances(action, revision, decision);
  }
  await addComments(action, revision.id, comments);
  return decision;
}

async function addsPasskey({ call, workspace }: Action, { review, revision }: Target) {
  const own = decisionsOn(review, revision).filter(({ actor }) => actor === call.actor);
  if (own.length === 0 || !(await workspace.passkeySigner(call))) return false;
  const stored = await Promise.all(own.map(({ id }) => workspace.ledger.findById(id)));
  return !stored.some((event) => event?.signatures.some(isPasskey));
}

export function fullIds({ db }: Target, given: string[]): string[] {
  return given.map((id) => lookUp(db, id).event?.id ?? id);
}

/** Records the decision and its effect together. A policy that decides names its own version. */
export async function recordDecision(
  action: Action,
  review: Review,
  revision: Revision,
  choice: Choice,
  policy?: { actor: string; version: string },
): Promise<Decision> {
  const state = await readState(action.workspace, review, revision);
  const actor = policy?.actor ?? action.call.actor;
  return recordEvents(action, state, { ...choice, actor, policy: policy?.version });
}

export async function readState(
  workspace: Workspace,
  review: Review,
  revision: Revision,
): Promise<DecisionState> {
  const reasons = decisionsOn(review, revision).map(
    async ({ id, payload }) => [id, await workspace.ledger.text(payload.body)] as const,
  );
  const applied = await appliedVersions(workspace, revision);
  const isWatched = watcherOf(workspace, revision) !== undefined;
  return { review, revision, reasons: new Map(await Promise.all(reasons)), applied, isWatched };
}

export async function recordEvents(
  action: Action,
  state: DecisionState,
  command: DecisionCommand,
): Promise<Decision> {
  const { review, revision } = state;
  const [event, ...effects] = decisionEvents(state, command);
  if (event.type === "repeated") return event.decision;

  const { message, ...fields } = event.fields;
  const body = message ? action.text(message) : undefined;
  const payload = { revision: revision.id, ...fields, body };
  const decision = action.record(decisionMade, review.id, payload, { actor: command.actor });
  for (const effect of effects) await recordEffect(action, revision, decision, effect);
  return decision;
}

export async function describeDecided(workspace: Workspace, made: Outcome<Decision["payload"]>) {
  const { id, payload } = made;
  const { review } = await findTarget(workspace, id);
  return {
    decisionId: id,
    proposalId: review.id,
    revisionId: payload.revision,
    status: review.status,
    counts: review.decisions.some((decision) => decision.id === id),
    versionIds: versionsAppendedBy(workspace.db, made).map((version) => version.id),
  };
}
