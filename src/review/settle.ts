import type { LedgerEvent } from "../store/ledger/event.ts";
import type { Answer, Clarification, Decision, Question, Revision, Withdrawal } from "./events.ts";
import type { Status } from "./schema.ts";

/** The events that bear on where a proposal stands. Comments and checks never do. */
export interface ReviewEvents {
  revisions: Revision[];
  decisions: Decision[];
  questions: Question[];
  answers: Answer[];
  withdrawals: Withdrawal[];
  clarifications: Clarification[];
}

export interface Review extends ReviewEvents {
  id: string;
  status: Status;
  /** The revisions that nothing supersedes or sets aside. More than one compete. */
  heads: Revision[];
  /** The head to show first. */
  latest: Revision;
  inForce: Decision[];
  /** Those without exactly one standing answer. */
  openQuestions: Question[];
}

/** Works out where a proposal stands. No time, order or content enters into a status. */
export function settle(known: Partial<ReviewEvents>): Review | undefined {
  const { revisions = [], decisions = [], questions = [], answers = [] } = known;
  const { withdrawals = [], clarifications = [] } = known;
  const inForce = unreplaced(decisions, ({ payload }) => payload.replaces);
  const tips = tipsOf({ revisions });
  const chosen = tips.filter(
    ({ id }) => !inForce.some(({ payload }) => payload.replaces.includes(id)),
  );
  // Decisions that set each other's revision aside have settled nothing.
  const heads = chosen.length > 0 ? chosen : tips;
  const latest = heads.at(-1);
  if (!latest) return undefined;

  const statusAt = (head: Revision) => statusOf({ inForce, withdrawals }, head);
  const compete = heads.length > 1 && heads.some((head) => statusAt(head) !== "withdrawn");
  return {
    id: latest.subject,
    status: compete ? "ambiguous" : statusAt(latest),
    revisions,
    decisions,
    questions,
    answers,
    withdrawals,
    clarifications,
    heads,
    latest,
    inForce,
    openQuestions: questions.filter((each) => currentAnswers({ answers }, each).length !== 1),
  };
}

export function tipsOf({ revisions }: Pick<Review, "revisions">): Revision[] {
  return unreplaced(revisions, ({ payload }) => payload.supersedes);
}

export function statusOf(
  review: Pick<Review, "inForce" | "withdrawals">,
  revision: Revision,
): Status {
  const [value, other] = new Set(decisionsOn(review, revision).map(({ payload }) => payload.value));
  if (other) return "ambiguous";
  if (isAcceptance(value) || value === "rejected") return value;
  const withdrawn = review.withdrawals.some(({ payload }) =>
    payload.revisions.includes(revision.id),
  );
  return withdrawn ? "withdrawn" : (value ?? "open");
}

export function decisionsOn({ inForce }: Pick<Review, "inForce">, revision: Revision): Decision[] {
  return inForce.filter(({ payload }) => payload.revision === revision.id);
}

export function currentAnswers({ answers }: Pick<Review, "answers">, question: Question): Answer[] {
  const given = answers.filter(({ payload }) => payload.question === question.id);
  return unreplaced(given, ({ payload }) => payload.replaces);
}

/** The events that no other names as replaced. */
export function unreplaced<F extends LedgerEvent>(
  events: readonly F[],
  replacedBy: (event: F) => readonly string[],
): F[] {
  const replaced = new Set<string>();
  for (const event of events) for (const id of replacedBy(event)) replaced.add(id);
  return events.filter(({ id }) => !replaced.has(id));
}

export function isAcceptance(
  status: Status | undefined,
): status is "accepted" | "accepted_with_follow_up" {
  return status === "accepted" || status === "accepted_with_follow_up";
}

export function isUndecided(status: Status): boolean {
  return status === "open" || status === "ambiguous";
}

/** Finished proposals are not revised unless someone names them. */
export function isFinished(status: Status): boolean {
  return isAcceptance(status) || status === "rejected" || status === "withdrawn";
}

export function waitsForPerson(review: Review): boolean {
  const { status, openQuestions } = review;
  const isMoot = status === "rejected" || status === "withdrawn";
  const isClarified = status === "needs_clarification" && unclarified(review).length === 0;
  return isUndecided(status) || isClarified || (openQuestions.length > 0 && !isMoot);
}

/** The requests for clarification to which the author has yet to reply. */
export function unclarified(review: Review): Decision[] {
  if (review.status !== "needs_clarification") return [];
  const met = new Set(review.clarifications.flatMap(({ payload }) => payload.decisions));
  return decisionsOn(review, review.latest).filter(({ id }) => !met.has(id));
}
