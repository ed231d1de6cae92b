import * as z from "zod";
import { texts } from "../../../kinds/records/schema/fields.ts";
import { refOf } from "../refs.ts";

const text = z.string();

const sourceStatus = z.looseObject({
  connector_ref: text,
  access_status: text.optional(),
  freshness_status: text.optional(),
  understanding_status: text.optional(),
});

const assertions = z
  .looseObject({
    required_route_ids: texts,
    required_source_coverage_refs: texts,
    required_tool_refs: texts,
    required_tool_action_refs: texts,
    required_source_gap_refs: texts,
    required_open_question_fragments: texts,
    required_federation_pack_ids: texts,
    required_remote_instance_refs: texts,
    materialization_false_for_pack_ids: texts,
    required_answer_policy_flags: texts,
    required_source_status: z.array(sourceStatus),
  })
  .partial();
export type Assertions = z.output<typeof assertions>;
export const assertionNames: readonly string[] = Object.keys(assertions.shape);

/** What an agent package must hold for a question to be answerable from it. */
export const pressureQuestion = z.looseObject({
  id: refOf("package_pressure_question"),
  status: z.enum(["ready", "planned"]),
  package_id: text,
  question: text,
  intent: text.optional(),
  assertions,
});

export const pressureRegistry = z.looseObject({
  id: refOf("package_pressure_question_registry"),
  generated_at: text,
  cases: z.array(pressureQuestion).min(1),
  invariant: z.looseObject({
    assertions_check_package_fields_not_answer_text: z.boolean(),
    private_corpora_not_required: z.boolean(),
    gap_visibility_is_tested: z.boolean(),
  }),
});
