import * as z from "zod";
import { textRef } from "../store/ledger/content.ts";
import { eventId } from "../store/ledger/event.ts";
import { eventById } from "../store/views/events.ts";
import { defineEvent, type EventOf, isOfType, kindNamed } from "../store/workspace/feature.ts";

/** The events of the review loop. The subject of each is its proposal's id. */

export const decisionValue = z.enum([
  "accepted",
  "accepted_with_follow_up",
  "needs_changes",
  "needs_clarification",
  "rejected",
]);
export type DecisionValue = z.output<typeof decisionValue>;

export const side = z.enum(["before", "after"]);
export const lineRange = z.object({ start: z.int().positive(), end: z.int().positive() });
export const changeSize = z.object({
  files: z.int().optional(),
  additions: z.int(),
  deletions: z.int(),
});

const ids = z.array(eventId);

/** The versions of one subject that a change is made on. */
const base = z.object({
  subject: z.string(),
  parents: ids,
  /** It cannot be accepted beside a competing head. */
  onEveryHead: z.literal(true).optional(),
});
export type Base = z.output<typeof base>;

export const objectTag = (objectId: string) => `object:${objectId}`;

export const revisionProposed = defineEvent({
  type: "revision.proposed",
  payload: z.object({
    kind: z.string(),
    title: textRef,
    description: textRef.optional(),
    /** Equal for equal changes, in any clone. */
    objectId: z.string(),
    change: z.unknown(),
    /** For kinds whose versions live in the ledger. */
    bases: z.array(base).optional(),
    size: changeSize.optional(),
    evidence: ids,
    supersedes: ids,
    /** A hash of where the work is done; the next revision from there continues this proposal. */
    lane: z.string().optional(),
    /** A hash of the part of that lane, where its parts are separate proposals. */
    part: z.string().optional(),
    /** The same in words, such as a branch and its worktree. */
    origin: textRef.optional(),
    /** The agent's conversation, as far as its client tells. `key` is a hash. */
    conversation: z
      .object({
        key: z.string(),
        client: textRef,
        id: textRef.optional(),
        model: textRef.optional(),
        prompt: textRef.optional(),
      })
      .optional(),
  }),
  fitsKind: ({ kind, change }, { kinds }) =>
    kinds.every((each) => each.name !== kind || each.change.safeParse(change).success),
  tags: ({ objectId, lane, part }) => [objectTag(objectId), lane, part],
  noun: () => "proposal",
  standsForSubject: true,
  async searchText({ payload }, workspace) {
    const { ledger } = workspace;
    const kind = await kindNamed(workspace, payload.kind);
    const change = await kind.searchText(workspace, payload.change);
    return [await ledger.text(payload.title), await ledger.text(payload.description), change].join(
      "\n",
    );
  },
});

export const proposalWithdrawn = defineEvent({
  type: "proposal.withdrawn",
  payload: z.object({ revisions: ids, body: textRef.optional() }),
  noun: () => "withdrawal",
});

export const commentAdded = defineEvent({
  type: "comment.added",
  payload: z.object({
    revision: eventId,
    body: textRef,
    track: z.string().optional(),
    replyTo: eventId.optional(),
    anchor: z
      .object({
        path: textRef.optional(),
        side,
        lines: lineRange.optional(),
        quote: textRef.optional(),
      })
      .optional(),
    /** What should stand in place of the anchor's lines. */
    suggestion: textRef.optional(),
    /** Shared by the comments that were submitted together. */
    batch: z.string().optional(),
  }),
  noun: () => "comment",
});

export const commentCorrected = defineEvent({
  type: "comment.corrected",
  payload: z.object({ comment: eventId, body: textRef, supersedes: ids }),
  noun: () => "comment",
});

export const commentResolved = defineEvent({
  type: "comment.resolved",
  payload: z.object({ comment: eventId, resolved: z.boolean(), supersedes: ids }),
  noun: () => "resolution",
  headline: async ({ payload }) => (payload.resolved ? "Resolved a thread" : "Reopened a thread"),
});

export const questionAsked = defineEvent({
  type: "question.asked",
  payload: z.object({ revision: eventId, body: textRef, blocking: z.boolean() }),
  noun: () => "question",
});

export const questionAnswered = defineEvent({
  type: "question.answered",
  payload: z.object({ question: eventId, body: textRef, replaces: ids }),
  noun: () => "answer",
  needsAuthority: () => true,
});

export const checkRecorded = defineEvent({
  type: "check.recorded",
  payload: z.object({
    revision: eventId,
    name: textRef,
    command: textRef.optional(),
    output: textRef.optional(),
    exitCode: z.int(),
    durationMs: z.int().nonnegative().optional(),
    /** Countersign ran it, on files that matched the revision before and after. */
    observed: z.boolean(),
    /** Why a check that Countersign ran is not observed. */
    note: textRef.optional(),
    /** The runs of the same name on this revision that it came after. */
    follows: ids.optional(),
  }),
  gates: true,
  noun: () => "check",
  async headline({ payload }, { ledger }) {
    return `${await ledger.text(payload.name)}: ${payload.exitCode === 0 ? "passed" : "failed"}`;
  },
});

export const decisionMade = defineEvent({
  type: "decision.made",
  payload: z.object({
    revision: eventId,
    value: decisionValue,
    body: textRef.optional(),
    track: z.string().optional(),
    /** Earlier decisions, or competing revisions. */
    replaces: ids,
    /** Opposite decisions on the same work that it came after, but cannot replace. */
    follows: ids.optional(),
    /** If false, it does not say that the person read the whole revision. */
    readAll: z.boolean().optional(),
    /** What was accepted in place of the revision's change, when the person edited it. */
    amended: z.unknown().optional(),
    /** The event that recorded the policy's version, when a policy decided. */
    policy: eventId.optional(),
  }),
  noun: () => "decision",
  needsAuthority: () => true,
  async headline({ payload }, { ledger, db }) {
    const revision = eventById(db, payload.revision);
    const title = isOfType(revision, revisionProposed) ? revision.payload.title : undefined;
    const [what, why] = [await ledger.text(title), await ledger.text(payload.body)];
    return (
      payload.value.replaceAll("_", " ") + (what ? ` “${what}”` : "") + (why ? `: ${why}` : "")
    );
  },
});

/** The author has replied to requests for clarification, which sends the proposal back to a person. */
export const clarificationGiven = defineEvent({
  type: "clarification.given",
  payload: z.object({ decisions: ids, comment: eventId }),
  noun: () => "clarification",
  headline: async () => "Replied to a request for clarification",
});

export type Revision = EventOf<typeof revisionProposed>;
export type Withdrawal = EventOf<typeof proposalWithdrawn>;
export type Comment = EventOf<typeof commentAdded>;
export type Question = EventOf<typeof questionAsked>;
export type Answer = EventOf<typeof questionAnswered>;
export type Decision = EventOf<typeof decisionMade>;
export type Clarification = EventOf<typeof clarificationGiven>;
