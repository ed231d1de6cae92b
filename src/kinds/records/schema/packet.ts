import * as z from "zod";
import { fields, name, setOf, texts, time } from "./fields.ts";

export const outputKind = z.enum([
  "no_op",
  "state_proposal",
  "memory_proposal",
  "promotion_proposal",
  "action_proposal",
  "rollup_request",
  "missing_evidence",
  "review_signal",
]);
export type OutputKind = z.output<typeof outputKind>;

export const resolvedEvidence = z.looseObject({
  ref: z.string(),
  summary: z.string(),
  source_type: z.string().optional(),
  observed_at: time.optional(),
});
export type ResolvedEvidence = z.output<typeof resolvedEvidence>;

export const constraint = z.looseObject({
  id: z.string(),
  summary: z.string(),
  approval_required: z.boolean().optional(),
});

/** What it embeds is often abridged, so those parts are not held to their own schemas. */
export const reviewPacket = z.looseObject({
  id: name,
  created_at: time,
  trigger: fields,
  evidence_packet: z.looseObject({
    evidence_refs: texts.min(1),
    resolved_evidence: z.array(resolvedEvidence),
    unresolved_evidence_refs: texts,
  }),
  state_context: z.looseObject({
    snapshots: z.array(fields),
    /** The snapshots of records that do not exist yet, which a patch would start. */
    new_record_refs: z.array(z.string()).optional(),
  }),
  journal_context: z.looseObject({ recent_entries: z.array(fields) }),
  memory_context: z.looseObject({ entries: z.array(fields) }),
  persona_context: z.looseObject({ persona: fields }),
  governance_context: z.looseObject({ constraints: z.array(constraint) }),
  allowed_outputs: setOf(outputKind).min(1),
});
export type ReviewPacket = z.output<typeof reviewPacket>;
