import type { SourceHealth } from "../../sources/health.ts";
import { nameIn } from "./refs.ts";
import type { CapabilityPack, Connector } from "./schema/capability-pack.ts";
import type { Instance } from "./schema/instance.ts";

export const ANY_AGENT = "agent";
const SEARCH_TOOL = "tool.countersign.search";

/** A source is the connector that bears its name, in a recorded pack too. */
export function connectorRef({ instance_ref }: Instance, source: SourceHealth): string {
  return `connector.${nameIn(instance_ref)}.${source.name}`;
}

/** The recorded pack, or an empty one, with every source here that it does not list. */
export function capabilitiesOf(
  instance: Instance,
  sources: SourceHealth[],
  pack = emptyPack(instance),
): CapabilityPack {
  const added = sources
    .filter(
      (source) => !pack.source_connectors.some(({ id }) => id === connectorRef(instance, source)),
    )
    .map((source) => entriesFor(instance, source));
  const { raw_corpus, evidence_index, action_surface, connector_preflight } = pack;
  return {
    ...pack,
    source_connectors: [...pack.source_connectors, ...added.map(({ connector }) => connector)],
    raw_corpus: {
      ...raw_corpus,
      source_refs: [
        ...raw_corpus.source_refs,
        ...added.map(({ connector }) => connector.source_ref),
      ],
    },
    evidence_index: {
      ...evidence_index,
      index_refs: [...evidence_index.index_refs, ...added.map(({ index }) => index.index_ref)],
    },
    index_manifests: [...pack.index_manifests, ...added.map(({ index }) => index)],
    action_surface: {
      ...action_surface,
      action_refs: [
        ...new Set([...action_surface.action_refs, ...added.flatMap(({ actions }) => actions)]),
      ],
    },
    connector_preflight: {
      ...connector_preflight,
      required_checks: [...connector_preflight.required_checks, ...added.map(({ check }) => check)],
    },
  };
}

function entriesFor(instance: Instance, source: SourceHealth) {
  const { declaration } = source;
  const id = connectorRef(instance, source);
  const type = (declaration?.connectorType ?? "unknown").replace(/\W/g, "_");
  const connector: Connector = {
    id,
    connector_type: type,
    source_ref: `${type}:${source.name}`,
    source_module_ref: `source_module.${type}`,
    module_mode: declaration?.accessModes[0],
    owner: "source_system",
    declared: true,
    access_mode: declaration?.surfaces.write.length ? "read_write" : "read",
  };
  const index: CapabilityPack["index_manifests"][number] = {
    index_ref: `index.${nameIn(id)}`,
    instance_ref: instance.instance_ref,
    owner: "state_system",
    backend: "countersign_ledger",
    scope: "operational_index",
    record_kinds: ["source_event"],
    source_refs: [connector.source_ref],
    connector_refs: [id],
    query_surface: { type: "state_system_runtime", tool_ref: SEARCH_TOOL },
    status: "declared",
  };
  const check = {
    id: `preflight.${nameIn(id)}`,
    connector_ref: id,
    check: declaration?.preflight ?? source.reason,
    proves_live_access: true,
    authorizes_execution: false,
  };
  const actions = (declaration?.toolActions ?? []).map((action) => `tool_action.${action.id}`);
  return { connector, index, check, actions };
}

function emptyPack(instance: Instance): CapabilityPack {
  const { instance_ref, primary_entity_ref, entity_kind, display_name, updated_at } = instance;
  return {
    id: `instance_capability_pack.${nameIn(instance_ref)}`,
    instance_ref,
    primary_entity_ref,
    entity_kind,
    generated_at: new Date().toISOString(),
    identity: {
      name: display_name,
      summary: `The ${instance.kind} ledger of ${display_name}.`,
      primary_agent_refs: [ANY_AGENT],
    },
    source_connectors: [],
    raw_corpus: { definition: "What the sources themselves hold.", source_refs: [] },
    evidence_index: { definition: "What has been pulled into the ledger.", index_refs: [] },
    index_manifests: [],
    memory_refs: [],
    operating_picture_refs: [],
    action_surface: { definition: "What an agent can do with a source.", action_refs: [] },
    tool_capability_bindings: [],
    governance: {
      definition: "A person decides, or a policy that a person recorded.",
      governance_refs: instance.governance_refs,
    },
    connector_preflight: { definition: "How access to a source is shown.", required_checks: [] },
    runtime_constraints: { definition: "What every agent must keep to.", constraints: [] },
    freshness: { as_of: updated_at, stale_after: "", watermark_refs: [] },
    invariant: {
      declares_context: true,
      proves_live_access: false,
      authorizes_execution: false,
      live_access_proven_by: "connector_preflight",
      protected_action_authorized_by: "governance",
    },
  };
}
