import * as z from "zod";
import { texts } from "../../../kinds/records/schema/fields.ts";
import { federationPack } from "./federation-pack.ts";

const text = z.string();

export const readiness = z.object({
  connector_ref: text,
  connector_type: text,
  source_ref: text,
  access_status: z.enum(["passed", "failed", "expired", "unproven"]),
  freshness_status: z.enum(["fresh", "stale", "failed", "unknown"]),
  index_status: z.enum(["declared", "planned", "disabled", "missing"]),
  understanding_status: z.enum([
    "ready",
    "usable_with_freshness_gap",
    "searchable_access_unproven",
    "planned",
    "gap",
  ]),
  checked_at: text.optional(),
  source_watermark: text.optional(),
  stale_after: text.optional(),
  requires_refresh_before_external_action: z.boolean(),
  index_refs: texts,
  gap_refs: texts,
});
export type Readiness = z.output<typeof readiness>;

const questionRoute = z.object({
  id: text,
  intent: text,
  source_order: texts,
  tool_refs: texts,
  tool_action_refs: texts,
  required_source_coverage: z.array(z.object({ coverage_ref: text, connector_refs: texts })),
  required_actions: texts,
  answer_contract: texts,
  answer_contract_policy: z.record(text, z.boolean()),
  fallback_policy: z.object({ when_unavailable: text, when_stale: text }),
  gap_behavior: z.object({ gap_refs: texts }),
});
export type QuestionRoute = z.output<typeof questionRoute>;

/** Where an agent of this instance may look, how far it can trust each place, and what is lacking. */
export const agentPackage = z.object({
  id: text,
  package_type: z.literal("instance_agent_package"),
  created_at: text,
  instance_ref: text,
  primary_entity_ref: text,
  entity_kind: text,
  agent_context: z.object({ agent_ref: text }),
  review_goal: text,
  source_context: z.object({ source_readiness: z.array(readiness), source_gap_refs: texts }),
  evidence_context: z.object({
    index_refs: texts,
    evidence_refs: texts,
    federated_instance_refs: texts,
    unresolved_evidence_refs: texts,
  }),
  governance_context: z.object({
    governance_refs: texts,
    constraints: texts,
    protected_action_authorized_by: text,
  }),
  available_actions: texts,
  federation_packs: z.array(federationPack),
  question_routes: z.array(questionRoute),
  open_questions: texts,
  freshness: z.object({
    generated_at: text,
    requires_refresh_before_external_action: z.boolean(),
    watermark_refs: texts,
  }),
  invariant: z.object({
    agent_package_executes_retrieval: z.literal(false),
    agent_package_authorizes_execution: z.literal(false),
    source_gaps_are_visible: z.literal(true),
  }),
});
export type AgentPackage = z.output<typeof agentPackage>;
