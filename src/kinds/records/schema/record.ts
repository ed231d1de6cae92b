import * as z from "zod";
import { trigger } from "../../../evidence/ingest/schema.ts";
import { fields, name, risk, setOf, texts, time } from "./fields.ts";

export const family = z.enum([
  "organizational_identity",
  "operating",
  "work",
  "relationship",
  "knowledge",
  "role_and_persona",
  "onboarding",
  "governance",
]);

/** Each type of record, with the family that a new one starts in. */
export const FAMILY_OF = {
  project: "work",
  deal: "work",
  client: "relationship",
  relationship: "relationship",
  campaign: "work",
  meeting: "work",
  obligation: "work",
  person: "relationship",
  organization: "organizational_identity",
  mission: "organizational_identity",
  strategy: "organizational_identity",
  principle: "organizational_identity",
  role: "role_and_persona",
  onboarding: "onboarding",
  norm: "operating",
  decision_area: "governance",
  capability: "knowledge",
  agent: "role_and_persona",
  operating_picture: "operating",
} as const;

export const recordType = z.enum(Object.keys(FAMILY_OF) as (keyof typeof FAMILY_OF)[]);

const situation = z.looseObject({
  id: z.string(),
  label: z.string(),
  state: z.enum([
    "watching",
    "investigating",
    "planning",
    "ready_to_act",
    "waiting_on_human",
    "waiting_on_external",
    "executing",
    "resolved",
  ]),
  rationale: z.string(),
});

const nextAction = z.looseObject({
  id: z.string(),
  summary: z.string(),
  owner_ref: z.string(),
  status: z.enum(["proposed", "active", "blocked", "done", "canceled"]),
});

/** State System calls this a state object. */
export const stateRecord = z.looseObject({
  id: name,
  type: recordType,
  primary_family: family,
  secondary_families: setOf(family),
  state_traits: setOf(z.enum(["slow_changing", "dynamic", "developmental", "rollup"])),
  scope: z.string(),
  owner_refs: texts.optional(),
  as_of: time,
  summary: z.string(),
  status: z.string().optional(),
  situations: z.array(situation),
  goals: texts,
  blockers: texts.optional(),
  open_questions: texts,
  next_actions: z.array(nextAction),
  evidence_refs: texts,
  parent_state_refs: texts.optional(),
  child_state_refs: texts.optional(),
  latest_journal_entry_id: z.string(),
});
export type StateRecord = z.output<typeof stateRecord>;

export const updateClass = z.enum([
  "direct",
  "interpretive",
  "corrective",
  "rollup",
  "developmental",
]);

export const rollupRequest = z.looseObject({ state_object_id: z.string(), reason: z.string() });

export const actionProposal = z.looseObject({
  summary: z.string(),
  risk,
  approval_required: z.boolean(),
  target: fields.optional(),
  payload: fields.optional(),
});

/** An action that was approved. It is only ever recorded, never carried out. */
export const approvedAction = actionProposal.extend({ id: name, created_at: time });
export type ApprovedAction = z.output<typeof approvedAction>;

export const journalEntry = z.looseObject({
  id: z.string(),
  state_object_id: z.string(),
  created_at: time,
  actor_ref: z.string(),
  source: trigger.shape.source,
  trigger_ref: z.string().optional(),
  update_class: updateClass,
  interpretation: z.string(),
  state_patch: fields,
  evidence_refs: texts,
  uncertainty: texts,
  rollup_requests: z.array(rollupRequest).optional(),
  approval_status: z.enum(["not_required", "pending", "approved", "rejected"]).optional(),
  proposed_actions: z.array(actionProposal.partial({ approval_required: true })),
});
export type JournalEntry = z.output<typeof journalEntry>;
