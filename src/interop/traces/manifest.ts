import * as z from "zod";
import { responseType, route } from "../../agents/context/schema.ts";
import { instant } from "../../evidence/ingest/schema.ts";
import { name, texts } from "../../kinds/records/schema/fields.ts";
import { commitStatus } from "../../kinds/records/schema/output.ts";
import { constraint, resolvedEvidence } from "../../kinds/records/schema/packet.ts";

const path = z.string().regex(/^[^\0]+$/, "must be the path of a file");
const dated = z.object({ created_at: instant });

/** In the order in which they are stored: a packet notes the versions of what it shows. */
export const seedCollection = z.enum([
  "state",
  "memory",
  "source-event",
  "review-packet",
  "commit",
  "recent",
  "package",
  "agent-activation",
]);

/** State System's trace manifest. */
export const manifest = dated.extend({
  id: z.string(),
  title: z.string(),
  seed_records: z.array(z.object({ collection: seedCollection, path })),
  source_event: z.object({ path }).optional(),
  review: dated
    .extend({
      source_event_id: z.string(),
      packet_id: name,
      persona_path: path,
      resolved_evidence: z.array(resolvedEvidence),
      governance_constraints: z.array(constraint),
      unresolved_evidence_refs: texts.default([]),
    })
    .optional(),
  commit: dated
    .extend({
      model_output_path: path,
      evidence_refs: texts,
      expected_status: commitStatus.optional(),
      expected_materialized_snapshot_count: z.number().optional(),
      expected_pending_approval_count: z.number().optional(),
    })
    .optional(),
  recent_change: dated
    .extend({
      source_event_id: z.string(),
      commit_id: z.string(),
      summary: z.string(),
      routes: z.array(route),
      opportunity_class_hints: texts,
      watermark_refs: texts,
      stale_after: instant,
      requires_refresh_before_external_action: z.boolean(),
    })
    .optional(),
  context_package: dated
    .extend({ persona_path: path, package_id: name, review_goal: z.string(), valid_until: instant })
    .optional(),
  render_package: z.object({ package_id: z.string() }).optional(),
  agent_activation: dated
    .extend({
      package_id: z.string(),
      consumer_ref: z.string(),
      activation_goal: z.string(),
      expected_response_type: responseType,
      activation_id: name.optional(),
    })
    .optional(),
  render_activation: z.object({ activation_id: z.string().optional() }).optional(),
  capture_response: dated
    .extend({
      package_id: z.string(),
      consumer_ref: z.string(),
      response_text: z.string(),
      response_id: name.optional(),
      activation_id: z.string().optional(),
    })
    .optional(),
});
export type Manifest = z.output<typeof manifest>;

export function pathsIn(trace: Manifest): string[] {
  return [
    ...trace.seed_records.map((seed) => seed.path),
    trace.source_event?.path,
    trace.review?.persona_path,
    trace.commit?.model_output_path,
    trace.context_package?.persona_path,
  ].filter((each) => each !== undefined);
}
