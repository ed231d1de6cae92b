import * as z from "zod";
import { limits } from "../../../base/limits.ts";
import { texts } from "../../../kinds/records/schema/fields.ts";
import { gapRef, instanceRef, nameIn } from "../refs.ts";
import { readiness } from "../schema/agent-package.ts";
import { sensitivity } from "../schema/instance.ts";

/** What passes between two instances. A field that is not declared here is dropped on arrival. */

export const ANSWER_OPERATION = "federation.answer";
/** The most instances that one question passes through. */
export const MOST_HOPS = 4;

const words = z.string().max(limits.queryCharacters);

export const question = z.object({
  instance: instanceRef.describe("Who the asker takes this instance to be"),
  route: words,
  about: words.optional().describe("Only the summaries that have all these words"),
  via: z.array(instanceRef).max(MOST_HOPS).default([]).describe("Those for whom the asker asks"),
});
export type Question = z.output<typeof question>;

export const summary = z.object({
  subject_ref: z.string().describe("The record's id at its own instance"),
  type: z.string(),
  status: z.string().optional(),
  summary: z.string(),
  as_of: z.string(),
  evidence_refs: texts.min(1),
  disputed: z.boolean(),
});
export type Summary = z.output<typeof summary>;

export const answer = z.object({
  instance_ref: instanceRef,
  sensitivity,
  may_keep: z.boolean(),
  summaries: z.array(summary),
  more: z.boolean().describe("Further records match"),
  freshness: z.object({
    answered_at: z.iso.datetime(),
    requires_refresh_before_external_action: z.boolean(),
    sources: z.array(
      readiness.pick({
        connector_ref: true,
        freshness_status: true,
        checked_at: true,
        stale_after: true,
      }),
    ),
  }),
});
export type Answer = z.output<typeof answer>;

const REASONS = {
  planned: "is not asked, as its pack is not ready",
  disputed: "is not asked, as two revisions of its pack compete",
  not_located: "has no address on the asking machine",
  no_token: "has no token on the asking machine",
  unreachable: "could not be reached",
  token_refused: "refused the token",
  not_granted: "has not granted this route",
  wrong_instance: "is not the instance at its address",
  bad_answer: "gave no answer that can be read",
  cycle: "is not asked again, as the question came through it",
  too_far: `is more than ${MOST_HOPS} instances away`,
};
export type Reason = keyof typeof REASONS;

export const gap = z.object({
  instance_ref: z.string(),
  reason: z.enum(Object.keys(REASONS) as Reason[]),
});
export type Gap = z.output<typeof gap>;

export const reply = z.object({
  answers: z.array(answer).describe("The asked instance's first, then any that it asked in turn"),
  gaps: z.array(gap),
});
export type Reply = z.output<typeof reply>;

/** Only fixed words say why, so no gap can give away an address or a token. */
export function describeGap({ instance_ref, reason }: Gap) {
  return {
    instance_ref,
    reason,
    ref: gapRef(instance_ref, "federation", reason),
    message: `${nameIn(instance_ref)} ${REASONS[reason]}.`,
  };
}
