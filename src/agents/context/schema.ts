import * as z from "zod";
import { instant } from "../../evidence/ingest/schema.ts";
import { name, texts } from "../../kinds/records/schema/fields.ts";
import { decisionValue } from "../../review/events.ts";

/**
 * State System's formats for what an agent is told. Records inside a package are often abridged,
 * so only what the text shows is typed, and other fields pass through.
 */

const text = z.string().optional();

export const route = z.looseObject({
  persona_ref: z.string(),
  relevance_tier: z.enum(["primary", "secondary", "escalated", "ambient", "excluded"]),
  routing_reason: z.string(),
  included: z.boolean(),
  excluded_context_summary: text,
});
export type Route = z.output<typeof route>;

export const recentChange = z.looseObject({
  id: name,
  created_at: instant,
  occurred_at: instant,
  source_system: z.string(),
  source_event: z.string(),
  source_event_id: text,
  summary: z.string(),
  source_refs: texts,
  affected_state_refs: texts,
  commit_refs: texts.optional(),
  candidate_persona_routes: z.array(route),
  opportunity_class_hints: texts,
  freshness: z.looseObject({
    watermark_refs: texts,
    stale_after: instant,
    requires_refresh_before_external_action: z.boolean().optional(),
  }),
});
export type RecentChange = z.output<typeof recentChange>;

const cautions = {
  stale: text.describe("Why it may no longer hold"),
  disputed: z.boolean().optional().describe("Another version or decision competes with it"),
};

const off_topic = z.boolean().optional().describe("It is told only because there was room");

const change = z.looseObject({
  id: text,
  summary: text,
  commit_status: text.describe("`unreviewed`, or how the review of it ended"),
  source_event_id: text,
  source_refs: texts.optional(),
  affected_state_refs: texts.optional(),
  persona_route: route.omit({ included: true }).partial().optional(),
  ...cautions,
});

const provenance = {
  accepted_by: text.describe("Absent where it was imported"),
  evidence_refs: texts.optional(),
  off_topic,
};

const snapshot = z.looseObject({
  id: text,
  as_of: text,
  type: text,
  status: text,
  summary: text,
  goals: texts.optional(),
  situations: z.array(z.looseObject({ label: text })).optional(),
  blockers: texts.optional(),
  open_questions: texts.optional(),
  next_actions: z.array(z.looseObject({ summary: text, owner_ref: text })).optional(),
  owner_refs: texts.optional(),
  parent_state_refs: texts.optional(),
  child_state_refs: texts.optional(),
  fields: z.record(z.string(), z.string()).optional().describe("Those that its authors added"),
  more_fields: z.int().optional().describe("How many of them are left out"),
  ...provenance,
  ...cautions,
});

const journalEntry = z.looseObject({
  id: text,
  state_object_id: text,
  interpretation: text,
  uncertainty: texts.optional(),
  evidence_refs: texts.optional(),
});

const memory = z.looseObject({
  id: text,
  summary: text,
  content: text,
  layer: text,
  status: text,
  heading: text.optional(),
  patterns: texts.optional(),
  cites: texts.optional(),
  ...provenance,
  ...cautions,
});

const evidence = z.looseObject({ ref: text, summary: text });

const permission = z.looseObject({
  id: text,
  summary: text,
  approval_required: z.boolean().optional(),
  ...cautions,
});

const judgment = z.object({
  id: z.string().describe("The proposal"),
  kind: z.string(),
  title: z.string(),
  status: z.string().describe("Where the proposal stands now"),
  paths: texts,
  more_paths: z.int(),
  decisions: z.array(
    z.object({ value: decisionValue, actor: z.string(), reason: z.string().nullable() }),
  ),
  comments: z.array(
    z.object({ place: z.string().nullable(), body: z.string(), quote: z.string().nullable() }),
  ),
  more_comments: z.int(),
  off_topic,
});

const retirement = z.object({
  id: z.string(),
  summary: z.string().describe("What the fact said"),
  retired_by: z.string(),
  reason: z.string(),
  off_topic,
});

const passage = z.object({
  id: z.string().describe("The document"),
  title: z.string(),
  heading: z.string(),
  line: z.int(),
  text: z.string(),
  ...cautions,
});

const exclusion = z.looseObject({ summary: text, recent_change_ref: text, relevance_tier: text });

const sourceFreshness = z.object({
  name: z.string(),
  status: z.enum(["fresh", "stale", "failed", "unknown"]),
  checked_at: z.string().nullable(),
  source_watermark: z.string().nullable(),
  stale_after: z.string().nullable(),
  requires_refresh_before_external_action: z.boolean(),
});
export type SourceFreshness = z.output<typeof sourceFreshness>;

export const contextPackage = z.looseObject({
  id: name,
  package_type: z.string(),
  created_at: instant,
  persona_context: z.looseObject({
    persona_ref: z.string(),
    summary: text,
    watched_domains: texts.optional(),
    authority_boundaries: texts.optional(),
  }),
  review_goal: z.string(),
  recent_change_context: z.looseObject({ entries: z.array(change) }),
  state_context: z.looseObject({ snapshots: z.array(snapshot) }),
  journal_context: z.looseObject({ recent_entries: z.array(journalEntry) }),
  memory_context: z.looseObject({ entries: z.array(memory) }),
  judgment_context: z
    .object({
      objections: z.array(judgment),
      acceptances: z.array(judgment),
      retirements: z.array(retirement).optional(),
    })
    .optional(),
  document_context: z.object({ passages: z.array(passage) }).optional(),
  evidence_context: z.looseObject({
    evidence_refs: texts,
    resolved_evidence: z.array(evidence),
    unresolved_evidence_refs: texts,
  }),
  governance_context: z.looseObject({ constraints: z.array(permission) }),
  relationship_sensitivity: z
    .looseObject({ level: text, summary: text, redactions: texts.optional() })
    .optional(),
  available_actions: z.array(permission),
  excluded_context_summary: z.array(exclusion),
  open_questions: texts.optional(),
  freshness: z.looseObject({
    watermark_refs: texts,
    valid_until: instant,
    requires_refresh_before_external_action: z.boolean(),
    stale_if_refs_change: texts.optional(),
    caveats: texts.optional().describe("Always shown, whatever the budget"),
    sources: z.array(sourceFreshness).optional().describe("Each is also one of the caveats"),
  }),
});
export type ContextPackage = z.output<typeof contextPackage>;

/** The lists that a budget can shorten, by the kind of entry that each holds. */
export interface Entries {
  authority: string;
  governance: z.output<typeof permission>;
  memory: z.output<typeof memory>;
  objections: z.output<typeof judgment>;
  retired: z.output<typeof retirement>;
  documents: z.output<typeof passage>;
  state: z.output<typeof snapshot>;
  journal: z.output<typeof journalEntry>;
  changes: z.output<typeof change>;
  acceptances: z.output<typeof judgment>;
  evidence: z.output<typeof evidence>;
  unresolved: string;
  actions: z.output<typeof permission>;
  unrouted: z.output<typeof exclusion>;
}
export type SectionName = keyof Entries;
export type Lists = { [Name in SectionName]: Entries[Name][] };

export const responseType = z.enum(["proposal", "draft", "review", "answer", "no_op"]);

export const activation = z.looseObject({
  id: name,
  type: z.literal("agent_activation"),
  package_id: z.string(),
  consumer_ref: z.string(),
  created_at: instant,
  activation_goal: z.string(),
  expected_response_type: responseType,
  allowed_action_refs: texts,
  prohibited_action_refs: texts,
  evidence_refs: texts,
  freshness: z.looseObject({ stale_at_activation: z.boolean().optional() }),
  capture_policy: z.looseObject({
    mode: z.enum(["capture_required", "capture_optional"]),
    store_raw_response: z.boolean(),
    response_becomes_truth: z.boolean(),
    next_review_required: z.boolean(),
  }),
  instructions: texts,
});
export type Activation = z.output<typeof activation>;

export const capturedResponse = z.object({
  id: z.string(),
  package_id: z.string(),
  activation_id: text,
  consumer_ref: z.string(),
  created_at: instant,
  response_text: z.string(),
  evidence_refs: texts,
  status: z.literal("captured"),
  extraction_status: z.literal("not_extracted"),
  proposed_effect_refs: texts,
});
export type CapturedResponse = z.output<typeof capturedResponse>;
