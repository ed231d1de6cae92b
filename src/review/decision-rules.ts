import { isDeepStrictEqual } from "node:util";
import { fail } from "../base/errors.ts";
import { shortId } from "../base/ids.ts";
import type { Decision, Revision } from "./events.ts";
import type { Status } from "./schema.ts";
import { decisionsOn, isAcceptance, type Review, statusOf } from "./settle.ts";
import type { Version } from "./versions.ts";

/** The rules of deciding, as pure functions. `decide.ts` reads before them and writes after. */

export interface DecisionState {
  review: Review;
  revision: Revision;
  /** The words of the revision's standing decisions, by id. */
  reasons: ReadonlyMap<string, string | null>;
  /** The versions that accepting it appended, less those reverted. Absent for a kind with none. */
  applied?: Version[];
  /** A watcher drafted it, so it has no author, and a rejection has versions too. */
  isWatched?: boolean;
}

type Fields = Omit<Decision["payload"], "revision" | "body"> & { message?: string };

export interface DecisionCommand extends Fields {
  actor: string;
  /** The actor has confirmed that it may undo their acceptance. */
  overturn?: boolean;
  /** It is one of several, made without the other decisions in sight. */
  inBulk?: boolean;
  /** Comments go with it, so it is no repeat. */
  hasComments?: boolean;
  /** A passkey will sign it, and signed none of the actor's that stand, so it is no repeat. */
  addsPasskey?: boolean;
}

type Decided = { type: "decided"; fields: Fields };
export type Effect =
  { type: "applied" | "declined"; change: unknown } | { type: "reverted"; version: Version };

/** What a decision records, or the earlier one that it repeats. It fails if it is refused. */
export function decisionEvents(
  state: DecisionState,
  command: DecisionCommand,
): [Decided, ...Effect[]] | [{ type: "repeated"; decision: Decision }] {
  const { review, revision } = state;
  const { actor: _, overturn, inBulk, hasComments, addsPasskey, ...fields } = command;
  requireCurrent(review, revision);
  requireReplaceable(state, command);
  const earlier = !hasComments && !addsPasskey && repeated(state, command);
  if (earlier) return [{ type: "repeated", decision: earlier }];

  const replaces = allReplaced(state, command);
  const opposing = decisionsOn(review, revision).find(
    ({ id, payload }) => !replaces.includes(id) && payload.value !== command.value,
  );
  if (opposing && inBulk) refuseDisagreement(opposing);
  if (isAcceptance(command.value)) requireAcceptable(state, command);
  else if (!overturn) requireNoOwnAcceptance(state, command);

  const status = opposing ? "ambiguous" : command.value;
  const decided: Decided = { type: "decided", fields: { ...fields, replaces } };
  return [decided, ...effects(state, status, command.amended)];
}

/** An acceptance appends its versions once, and overturning it appends versions that revert them. */
function effects(state: DecisionState, status: Status, amended: unknown): Effect[] {
  const { revision, applied, isWatched } = state;
  if (!applied || status === "ambiguous") return [];
  const change = amended ?? revision.payload.change;
  if (isAcceptance(status)) {
    return isWatched || applied.length === 0 ? [{ type: "applied", change }] : [];
  }
  if (!isWatched) return applied.map((version) => ({ type: "reverted", version }));
  if (status === "rejected") return [{ type: "declined", change }];
  return fail(
    "INVALID_INPUT",
    "Countersign asked this itself, so there is no author to answer a request.",
    "Accept it, reject it, or reword it.",
  );
}

/** The actor's standing decisions. Only two tracks with different names keep theirs apart. */
function ownDecisions({ review, revision }: DecisionState, { actor, track }: DecisionCommand) {
  return decisionsOn(review, revision).filter(
    (each) => each.actor === actor && (!track || (each.payload.track ?? track) === track),
  );
}

/** What it names, and the actor's own. The revisions that those set aside stay aside. */
function allReplaced(state: DecisionState, command: DecisionCommand): string[] {
  const { review, revision } = state;
  const named = [...command.replaces, ...ownDecisions(state, command).map(({ id }) => id)];
  const rivals = decisionsOn(review, revision)
    .filter(({ id }) => named.includes(id))
    .flatMap(({ payload }) => payload.replaces)
    .filter((id) => review.revisions.some((rival) => rival.id === id));
  return [...new Set([...named, ...rivals])];
}

/** A repeat adds nothing: the same words from the same person, or a change that is applied already. */
function repeated(state: DecisionState, command: DecisionCommand): Decision | undefined {
  const { value, track, message, amended, replaces, follows = [] } = command;
  if (ownDecisions(state, command).some(({ payload }) => payload.value !== value)) return undefined;
  return decisionsOn(state.review, state.revision).find(({ id, actor, payload }) => {
    if (payload.value !== value || !isDeepStrictEqual(payload.amended, amended)) return false;
    if (!replaces.every((each) => payload.replaces.includes(each))) return false;
    if (!follows.every((each) => payload.follows?.includes(each))) return false;
    if (isApplied(state) && amended === undefined) return true;
    const saysNoMore = !message || message === state.reasons.get(id);
    return actor === command.actor && payload.track === track && saysNoMore;
  });
}

function isApplied({ review, revision, applied }: DecisionState): boolean {
  return applied !== undefined && isAcceptance(statusOf(review, revision));
}

export function refuseStale(review: Review, message: string): never {
  const heads = review.heads.map(({ id }) => shortId(id)).join(" or ");
  const hint = `Read revision ${heads} (\`countersign diff ${shortId(review.latest.id)}\`), then decide on it by that id.`;
  return fail("STALE_REVISION", message, hint);
}

function requireCurrent(review: Review, revision: Revision): void {
  if (!review.heads.includes(revision)) {
    refuseStale(review, `Revision ${shortId(revision.id)} has been superseded.`);
  }
  if (statusOf(review, revision) === "withdrawn") {
    fail(
      "WITHDRAWN",
      `${shortId(review.id)} was withdrawn.`,
      "There is nothing to decide until it is proposed again.",
    );
  }
}

function requireReplaceable({ review, revision }: DecisionState, { replaces }: DecisionCommand) {
  const others = [...review.decisions, ...review.heads.filter((head) => head !== revision)];
  const unknown = replaces.find((id) => !others.some((other) => other.id === id));
  if (unknown === undefined) return;
  fail(
    "INVALID_INPUT",
    `${shortId(unknown)} is neither a decision on this proposal nor a competing revision.`,
    `\`countersign show ${shortId(review.id)}\` lists both.`,
  );
}

function requireAcceptable(state: DecisionState, command: DecisionCommand): void {
  const { review, revision } = state;
  const all = [command, ...decisionsOn(review, revision).map(({ payload }) => payload)];
  if (isApplied(state) && all.some(({ amended }) => amended !== undefined)) {
    fail(
      "STALE_BASE",
      "This revision is already applied.",
      "Make your edits on the version that it appended.",
    );
  }
  const question = review.openQuestions.find(({ payload }) => payload.blocking);
  if (!question) return;
  fail(
    "OPEN_QUESTION",
    `Question ${shortId(question.id)} blocks acceptance until it has one standing answer.`,
    `Answer it first: countersign answer ${shortId(question.id)} -m "…"`,
  );
}

/** Naming the acceptance in `replaces` confirms it too. */
function requireNoOwnAcceptance(state: DecisionState, command: DecisionCommand): void {
  const accepted = ownDecisions(state, command).find(
    ({ id, payload }) => isAcceptance(payload.value) && !command.replaces.includes(id),
  );
  if (!accepted) return;
  const commit = state.applied ? "" : " If it has landed, its commit stays and fails the gate.";
  fail(
    "CONFIRMATION_REQUIRED",
    `You accepted revision ${shortId(state.revision.id)}, and this would overturn that.${commit}`,
    "Nothing was changed. To go ahead, decide again with `overturn`, or with --yes in a terminal.",
  );
}

function refuseDisagreement({ actor, payload }: Decision): never {
  return fail(
    "ALREADY_DECIDED",
    `${actor} has decided otherwise on revision ${shortId(payload.revision)}: ${payload.value.replaceAll("_", " ")}.`,
    "Read that decision, then decide this one on its own.",
  );
}
