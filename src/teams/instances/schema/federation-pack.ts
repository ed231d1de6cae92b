import * as z from "zod";
import { texts } from "../../../kinds/records/schema/fields.ts";
import { refOf } from "../refs.ts";

const text = z.string();

const materialization = z
  .looseObject({
    local_materialization: z.boolean(),
    allowed_artifact_types: texts,
    raw_remote_corpus_policy: text,
  })
  .refine(
    ({ local_materialization, allowed_artifact_types }) =>
      !local_materialization || !allowed_artifact_types.some((type) => /^raw(_|$)/i.test(type)),
    "must not store a raw corpus locally",
  );

/**
 * The terms on which `local_instance_ref` asks its remote instances. `allowed_subject_refs` and
 * `asks_onward` are Countersign's additions to the format.
 */
export const federationPack = z.looseObject({
  id: refOf("instance_federation_pack"),
  description: text.optional(),
  status: z.enum(["ready", "planned", "gap", "deprecated"]),
  federation_mode: z.enum([
    "instance_read",
    "federated_query",
    "source_substrate_query",
    "portfolio_rollup",
  ]),
  local_instance_ref: text,
  remote_instance_refs: texts.min(1),
  route_refs: texts,
  query_surface_refs: texts,
  tool_action_refs: texts,
  source_module_refs: texts,
  asks_onward: z.boolean().optional(),
  identity_boundary: z.looseObject({
    subject_ref_policy: text,
    entity_ref_policy: text,
    cross_instance_join_policy: text,
    allowed_subject_types: texts.optional(),
    allowed_subject_refs: texts.optional(),
  }),
  materialization_policy: materialization,
  freshness_policy: z.looseObject({
    checked_at: text,
    source_watermark: text,
    stale_after: text,
    gap_refs: texts,
  }),
  subject_note_policy: z.looseObject({ applies: z.boolean(), policy: text }).optional(),
  output_policy: z.looseObject({
    safe_summary_only: z.boolean(),
    requires_evidence_refs: z.boolean(),
    answer_boundary: text,
  }),
  repair_policy: z.looseObject({ when_unavailable: text, when_stale: text, owner: text }),
  invariant: z.looseObject({
    pack_authorizes_remote_query_only: z.boolean(),
    pack_does_not_copy_raw_remote_data: z.literal(true, "must be true"),
    gaps_must_be_visible_to_agent: z.boolean(),
  }),
});
export type FederationPack = z.output<typeof federationPack>;

export const federationRegistry = z.looseObject({
  id: refOf("instance_federation_pack_registry"),
  generated_at: text,
  packs: z.array(federationPack).min(1),
  invariant: z.looseObject({
    federation_declares_query_boundaries: z.boolean(),
    raw_remote_corpora_not_materialized: z.boolean(),
    freshness_and_gap_policy_visible: z.boolean(),
  }),
});
