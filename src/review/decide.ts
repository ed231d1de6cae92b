import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { fail } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import { type Action, act, type Outcome } from "../store/workspace/action.ts";
import { idInput, messageInput } from "../store/workspace/fields.ts";
import { kindNamed } from "../store/workspace/kind.ts";
import { lookUp } from "../store/workspace/lookup.ts";
import { defineOperation } from "../store/workspace/operation.ts";
import type { Workspace } from "../store/workspace/workspace.ts";
import { applyDecision } from "./apply.ts";
import { type Decision, decisionMade, decisionValue, type Revision } from "./events.ts";
import { findTarget, type Target } from "./load.ts";
import { status, trackInput } from "./schema.ts";
import { decisionsOn, isAcceptance, type Review, statusOf, unreplaced } from "./settle.ts";
import { versionsFrom, versionsView } from "./versions.ts";

export const decideInput = z.object({
  revision: idInput.describe("The revision that was read"),
  value: decisionValue,
  message: messageInput.optional(),
  track: trackInput,
  replaces: z.array(idInput).default([]).describe("Earlier decisions, or competing revisions"),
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

type Choice = Omit<z.output<typeof decideInput>, "revision"> & Pick<Decision["payload"], "amended">;

/** A person's decision. `amended` is what they accept in place of the proposed change. */
export async function decideOn(
  action: Action,
  { revision: id, ...choice }: Choice & { revision: string },
) {
  const target = await findTarget(action.workspace, id);
  const { db, review, revision } = target;
  action.guard(review.id);
  requireCurrent(target);
  const replaces = choice.replaces.map((given) => {
    const replaced = lookUp(db, given).fact?.id;
    const others = [...review.decisions, ...review.heads.filter((head) => head !== revision)];
    return (
      others.find((other) => other.id === replaced)?.id ??
      fail(
        "INVALID_INPUT",
        `${shortId(given)} is neither a decision on this proposal nor a competing revision.`,
        `\`countersign show ${shortId(review.id)}\` lists both.`,
      )
    );
  });
  return (
    (await alreadyMade(action, target, { ...choice, replaces })) ??
    recordDecision(action, review, revision, {
      ...choice,
      replaces: allReplaced(action, target, { ...choice, replaces }),
    })
  );
}

/**
 * Asking for clarification puts a decision off, so the asker's next one takes its place. The rival
 * revisions that a replaced decision set aside stay aside.
 */
function allReplaced({ call }: Action, { review, revision }: Target, choice: Choice): string[] {
  const isOwnRequest = ({ actor, payload }: Decision) =>
    payload.value === "needs_clarification" &&
    actor === call.actor &&
    payload.track === choice.track;
  const replaced = decisionsOn(review, revision).filter(
    (decision) => choice.replaces.includes(decision.id) || isOwnRequest(decision),
  );
  const rivals = replaced
    .flatMap(({ payload }) => payload.replaces)
    .filter((id) => review.revisions.some((rival) => rival.id === id));
  return [...new Set([...choice.replaces, ...replaced.map(({ id }) => id), ...rivals])];
}

/** Records the decision and its effect together. A policy that decides names its own version. */
export async function recordDecision(
  action: Action,
  review: Review,
  revision: Revision,
  { message, ...choice }: Choice,
  policy?: { actor: string; version: string },
): Promise<Decision> {
  if (isAcceptance(choice.value)) requireNoBlockingQuestion(review);
  const body = message ? action.text(message) : undefined;
  const payload = { revision: revision.id, ...choice, body, policy: policy?.version };
  const decision = action.record(decisionMade, review.id, payload, { actor: policy?.actor });
  const standing = unreplaced([...review.decisions, decision], (each) => each.payload.replaces);
  await applyDecision(action, revision, decision, statusOf({ ...review, standing }, revision));
  return decision;
}

export async function describeDecided(
  workspace: Workspace,
  { id, payload }: Outcome<Decision["payload"]>,
) {
  const { review } = await findTarget(workspace, id);
  const versions = versionsFrom(await workspace.views.current(versionsView), review.id);
  return {
    decisionId: id,
    proposalId: review.id,
    revisionId: payload.revision,
    status: review.status,
    counts: review.decisions.some((decision) => decision.id === id),
    versionIds: versions
      .filter((each) => each.payload.judgment?.decision === id)
      .map((each) => each.id),
  };
}

function requireCurrent({ review, revision, namesRevision }: Target): void {
  const heads = review.heads.map(({ id }) => shortId(id)).join(" or ");
  const hint = `Read revision ${heads} (\`countersign diff ${shortId(review.latest.id)}\`), then decide on it by that id.`;
  if (!namesRevision && review.revisions.length > 1) {
    fail(
      "STALE_REVISION",
      `${shortId(review.id)} has several revisions, so its id does not say which you read.`,
      hint,
    );
  }
  if (!review.heads.includes(revision)) {
    fail("STALE_REVISION", `Revision ${shortId(revision.id)} has been superseded.`, hint);
  }
  if (statusOf(review, revision) === "withdrawn") {
    fail(
      "WITHDRAWN",
      `${shortId(review.id)} was withdrawn.`,
      "There is nothing to decide until it is proposed again.",
    );
  }
}

function requireNoBlockingQuestion({ openQuestions }: Review): void {
  const id = openQuestions.find(({ payload }) => payload.blocking)?.id;
  if (!id) return;
  fail(
    "OPEN_QUESTION",
    `Question ${shortId(id)} blocks acceptance until it has one standing answer.`,
    `Answer it first: countersign answer ${shortId(id)} -m "…"`,
  );
}

/** A repeat adds nothing: the same words from the same person, or a change that is applied already. */
async function alreadyMade(
  { call, workspace }: Action,
  { review, revision }: Target,
  choice: Choice,
) {
  const { versions } = await kindNamed(workspace, revision.payload.kind);
  const isApplied = versions && isAcceptance(statusOf(review, revision));
  for (const decision of decisionsOn(review, revision)) {
    const { value, track, body, replaces, amended } = decision.payload;
    if (value !== choice.value || !choice.replaces.every((id) => replaces.includes(id))) continue;
    if (isApplied && choice.amended === undefined && amended === undefined) return decision;
    const isSameVoice = decision.actor === call.actor && track === choice.track;
    const saysNoMore = !choice.message || choice.message === (await workspace.ledger.text(body));
    if (isSameVoice && saysNoMore && isDeepStrictEqual(amended, choice.amended)) return decision;
  }
  const isEdited = [choice, ...decisionsOn(review, revision).map(({ payload }) => payload)].some(
    ({ amended }) => amended !== undefined,
  );
  if (isApplied && isAcceptance(choice.value) && isEdited) {
    fail(
      "STALE_BASE",
      "This revision is already applied.",
      "Make your edits on the version that it appended.",
    );
  }
  return undefined;
}
