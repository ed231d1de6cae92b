import * as z from "zod";
import { texts } from "../../../kinds/records/schema/fields.ts";
import { entityKind } from "../../../sources/declaration.ts";
import { instanceRef, refOf } from "../refs.ts";

const text = z.string();
const owner = z.enum(["state_system", "agent_runtime", "source_system", "agentmem"]);
const claims = { proves_live_access: z.boolean(), authorizes_execution: z.boolean() };
const defined = z.looseObject({ definition: text });

const connector = z.looseObject({
  id: text,
  connector_type: text.regex(/^[a-z0-9_]+$/),
  source_ref: text,
  source_module_ref: text.optional(),
  module_mode: text.optional(),
  owner,
  declared: z.boolean().optional(),
  access_mode: z.enum(["read", "write", "read_write"]).optional(),
  governance_refs: texts.optional(),
});

const indexManifest = z.looseObject({
  index_ref: text,
  instance_ref: text,
  owner,
  backend: text,
  scope: z.enum([
    "raw_source_index",
    "memory_index",
    "relationship_index",
    "interpreted_state_index",
    "artifact_index",
    "operational_index",
  ]),
  record_kinds: texts,
  source_refs: texts,
  connector_refs: texts,
  query_surface: z.looseObject({
    type: z.enum([
      "agent_runtime_tool",
      "state_system_runtime",
      "source_adapter",
      "agentmem_service",
    ]),
    tool_ref: text.optional(),
  }),
  status: z.enum(["declared", "planned", "disabled"]),
});

const toolBinding = z.looseObject({
  id: text,
  capability_ref: text,
  tool_ref: text,
  action_ref: text,
  connector_refs: texts,
  required_preflight_refs: texts,
  governance_refs: texts,
  allowed_agent_refs: texts,
  exposure_policy: text,
  ...claims,
});

/** What an instance says that it can draw on. It is no proof of access. */
export const capabilityPack = z.looseObject({
  id: text,
  instance_ref: instanceRef,
  primary_entity_ref: refOf("entity"),
  entity_kind: entityKind,
  generated_at: text,
  identity: z.looseObject({
    name: text,
    summary: text,
    primary_agent_refs: texts,
    oversight_agent_refs: texts.optional(),
  }),
  source_connectors: z.array(connector),
  raw_corpus: defined.extend({ source_refs: texts }),
  evidence_index: defined.extend({ index_refs: texts }),
  index_manifests: z.array(indexManifest),
  memory_refs: texts,
  operating_picture_refs: texts,
  action_surface: defined.extend({ action_refs: texts }),
  tool_capability_bindings: z.array(toolBinding),
  governance: defined.extend({ governance_refs: texts }),
  connector_preflight: defined.extend({
    required_checks: z.array(
      z.looseObject({ id: text, connector_ref: text, check: text, ...claims }),
    ),
  }),
  runtime_constraints: defined.extend({ constraints: texts }),
  freshness: z.looseObject({ as_of: text, stale_after: text, watermark_refs: texts }),
  invariant: z.looseObject({
    declares_context: z.boolean(),
    ...claims,
    live_access_proven_by: text,
    protected_action_authorized_by: text,
  }),
});
export type CapabilityPack = z.output<typeof capabilityPack>;
export type Connector = z.output<typeof connector>;
