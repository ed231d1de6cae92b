import * as z from "zod";
import { textRef } from "../store/ledger/content.ts";
import { authored } from "../store/workspace/fields.ts";
import { provenance } from "../trust/provenance.ts";
import { changeSize, decisionValue, lineRange, side } from "./events.ts";

/** A proposal as every door shows it. */

export const status = z.enum(["open", "ambiguous", "withdrawn", ...decisionValue.options]);
export type Status = z.output<typeof status>;

export const questionStatus = z.enum(["open", "answered", "ambiguous"]);

const ids = z.array(z.string());

const revision = authored.extend({
  number: z.int(),
  title: z.string(),
  description: z.string().nullable(),
  origin: z.string().nullable(),
  conversation: z
    .object({
      client: z.string(),
      id: z.string().nullable(),
      model: z.string().nullable(),
      prompt: z.string().nullable().describe("Recorded only where the person has turned that on"),
    })
    .nullable(),
  objectId: z.string(),
  change: z.unknown(),
  size: changeSize.nullable(),
  evidence: ids,
  supersedes: ids,
  head: z.boolean(),
  landable: z.boolean().describe("Once accepted, `land` can commit it"),
  provenance,
  status,
});

const comment = authored.extend({
  revisionId: z.string(),
  body: z.string(),
  track: z.string(),
  replyTo: z.string().nullable().describe("The comment that starts the thread"),
  path: z.string().nullable(),
  side: side.nullable(),
  lines: lineRange.nullable(),
  quote: z.string().nullable().describe("The lines as they were when it was written"),
  suggestion: z.string().nullable().describe("Text to stand in their place; empty deletes them"),
  resolved: z.boolean(),
  wordings: z
    .array(authored.extend({ body: z.string(), current: z.boolean() }))
    .describe("Every wording, once it has been corrected; two current ones compete"),
});

export type WrittenComment = z.output<typeof comment>;

const placement = z.object({
  current: z
    .object({ path: z.string().nullable(), lines: lineRange.nullable() })
    .nullable()
    .describe("Its place in the revision `placedIn`; null if it is outdated or never had one"),
  outdated: z.boolean().describe("Its lines or its file are not in that revision"),
});
export type Placement = z.output<typeof placement>;

const earlierRejection = authored.extend({
  proposalId: z.string(),
  revisionId: z.string(),
  title: z.string(),
  reason: z.string().nullable(),
  match: z.enum(["same", "part"]).describe("What was rejected is this change, or a part of it"),
});
export type EarlierRejection = z.output<typeof earlierRejection>;

const earlierRejections = z.array(earlierRejection).describe("The decisions, newest first");

const relatedEntry = z.object({
  id: z.string().describe("A fact, or the proposal that was rejected"),
  kind: z.enum(["fact", "rejection"]).describe("A retired fact is a rejection too"),
  title: z.string().describe("What the fact says, or the proposal's title"),
  reason: z.string().nullable().describe("Why it was rejected or retired"),
  revisionId: z.string().nullable().describe("The rejected revision; null for a fact"),
});
export type Related = z.output<typeof relatedEntry>;

const related = z
  .array(relatedEntry)
  .describe("At most five, best first: rejections that it repeats, then facts that bear on it");

const question = authored.extend({
  revisionId: z.string(),
  body: z.string(),
  blocking: z.boolean(),
  status: questionStatus,
  answers: z.array(authored.extend({ body: z.string(), replaced: z.boolean() })),
});

const check = authored.extend({
  revisionId: z.string(),
  name: z.string(),
  command: z.string().nullable(),
  exitCode: z.int(),
  durationMs: z.int().nullable(),
  observed: z.boolean(),
  note: z.string().nullable(),
  output: z.string().describe("The end of the output"),
  outputRef: textRef.nullable().describe("All of it"),
});

const decision = authored.extend({
  revisionId: z.string(),
  value: decisionValue,
  body: z.string().nullable(),
  track: z.string(),
  replaces: ids,
  replaced: z.boolean(),
  amended: z.unknown().optional(),
  policy: z.string().nullable(),
  provenance,
  versionIds: ids.describe("The versions that it appended"),
});

export const proposalDetail = z.object({
  id: z.string(),
  kind: z.string(),
  title: z.string(),
  status,
  revisionId: z.string().describe("The head; the last to arrive, where several compete"),
  heads: ids,
  revisions: z.array(revision),
  placedIn: z.string().describe("The revision that comments are placed in"),
  comments: z.array(comment.extend(placement.shape)),
  questions: z.array(question),
  checks: z.array(check),
  decisions: z.array(decision),
  earlierRejections,
  unverified: z
    .array(decision)
    .describe("Decisions that do not count: altered, or without a trusted key"),
});
export type ProposalDetail = z.output<typeof proposalDetail>;

export const inboxItem = z.object({
  id: z.string(),
  kind: z.string(),
  title: z.string(),
  status,
  revisionId: z.string(),
  revisionCount: z.int(),
  actor: z.string(),
  occurredAt: z.string(),
  origin: z.string().nullable(),
  size: changeSize.nullable(),
  commentCount: z.int(),
  openQuestions: z.int(),
  blockingQuestions: z.int(),
  checks: z
    .object({ passed: z.int(), failed: z.int() })
    .describe("Each name's latest, on the head"),
});
export type InboxItem = z.output<typeof inboxItem>;

/** What every way of proposing answers with. */
export const proposed = z.object({
  proposalId: z.string(),
  revisionId: z.string(),
  objectId: z.string(),
  title: z.string(),
  revisionNumber: z.int(),
  status,
  unchanged: z.boolean().describe("The same change was proposed already, so nothing was recorded"),
  earlierRejections,
  related,
});
export type Proposed = z.output<typeof proposed>;

export const trackInput = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\p{L}\p{N}_.:@/-]{1,64}$/u, "must be one word, such as security")
  .optional();

/** As it is read for review. */
export const proposalWithRelated = proposalDetail.extend({ related });
