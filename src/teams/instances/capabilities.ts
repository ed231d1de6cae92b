import { healthOfSources, type SourceHealth } from "../../sources/health.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { readDeclarations } from "./declarations.ts";
import { gapRef, nameIn } from "./refs.ts";
import { ACCESS_HOLDS_MS, type Reported, reportedOn } from "./results.ts";
import type { Readiness } from "./schema/agent-package.ts";
import type { CapabilityPack, Connector } from "./schema/capability-pack.ts";
import type { Instance } from "./schema/instance.ts";

export const ANY_AGENT = "agent";
const SEARCH_TOOL = "tool.countersign.search";

/** A source is the connector that bears its name, in a recorded pack too. */
function connectorRef({ instance_ref }: Instance, source: SourceHealth): string {
  return `connector.${nameIn(instance_ref)}.${source.name}`;
}

/** The recorded pack, or an empty one, with every source here that it does not list. */
function capabilitiesOf(
  instance: Instance,
  sources: SourceHealth[],
  recorded = emptyPack(instance),
): CapabilityPack {
  const pack = structuredClone(recorded);
  for (const source of sources) {
    const { connector, index, check, actions } = entriesFor(instance, source);
    if (recorded.source_connectors.some(({ id }) => id === connector.id)) continue;
    pack.source_connectors.push(connector);
    pack.raw_corpus.source_refs.push(connector.source_ref);
    pack.evidence_index.index_refs.push(index.index_ref);
    pack.index_manifests.push(index);
    pack.action_surface.action_refs.push(...actions);
    pack.connector_preflight.required_checks.push(check);
  }
  pack.action_surface.action_refs = [...new Set(pack.action_surface.action_refs)];
  return pack;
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

type Findings = Pick<Reported, "access"> &
  Partial<
    Pick<SourceHealth, "status" | "checkedAt" | "watermark" | "staleAfter" | "refreshRequired">
  >;

export type Survey = Awaited<ReturnType<typeof surveyOf>>;

/** The capability pack, with each connector's readiness. It contacts none. */
export async function surveyOf(workspace: Workspace, instance: Instance) {
  const all = await healthOfSources(workspace);
  const recorded = (await readDeclarations(workspace, "capability_pack")).find(
    ({ value }) => value.instance_ref === instance.instance_ref,
  );
  const pack = capabilitiesOf(instance, all, recorded?.value);
  const sources = new Map(all.map((source) => [connectorRef(instance, source), source]));
  const readiness = await Promise.all(
    pack.source_connectors.map(async (connector) => {
      // What a source here has shown counts over what another tool reported.
      const source = sources.get(connector.id);
      const found = source
        ? { ...source, access: accessOf(source) }
        : await reportedOn(workspace, connector.id);
      return readinessOf(pack, connector, found);
    }),
  );
  return { pack, isDisputed: recorded?.disputed ?? false, sources, readiness };
}

export function needsRefresh(readiness: Readiness[]): boolean {
  return readiness.some((source) => source.requires_refresh_before_external_action);
}

function readinessOf(pack: CapabilityPack, connector: Connector, source: Findings): Readiness {
  const indexes = pack.index_manifests.filter((each) => each.connector_refs.includes(connector.id));
  const access = source.access ?? "unproven";
  const freshness = source.status ?? "unknown";
  const index: Readiness["index_status"] =
    (["declared", "planned", "disabled"] as const).find((status) =>
      indexes.some((each) => each.status === status),
    ) ?? "missing";
  const shortfalls = [
    ...(access === "passed" ? [] : [`access_${access}`]),
    ...(freshness === "fresh" ? [] : [`freshness_${freshness}`]),
    ...(index === "declared" ? [] : [`index_${index}`]),
  ];
  return {
    connector_ref: connector.id,
    connector_type: connector.connector_type,
    source_ref: connector.source_ref,
    access_status: access,
    freshness_status: freshness,
    index_status: index,
    understanding_status: understandingOf(index, access === "passed", freshness === "fresh"),
    checked_at: source.checkedAt ?? undefined,
    source_watermark: source.watermark ?? undefined,
    stale_after: source.staleAfter ?? undefined,
    requires_refresh_before_external_action: source.refreshRequired ?? true,
    index_refs: indexes.map(({ index_ref }) => index_ref),
    gap_refs: shortfalls.map((reason) => gapRef(pack.instance_ref, connector.id, reason)),
  };
}

function accessOf(source: SourceHealth): Reported["access"] {
  if (source.access.status === "planned") return undefined;
  if (source.access.status === "failed") return "failed";
  const age = Date.now() - Date.parse(source.access.checkedAt ?? "");
  return source.status === "fresh" || age < ACCESS_HOLDS_MS ? "passed" : "expired";
}

function understandingOf(index: Readiness["index_status"], hasAccess: boolean, isFresh: boolean) {
  if (index === "planned") return "planned";
  if (index !== "declared") return "gap";
  if (!hasAccess) return "searchable_access_unproven";
  return isFresh ? "ready" : "usable_with_freshness_gap";
}
