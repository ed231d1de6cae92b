import { healthOfSources, type SourceHealth } from "../../sources/health.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { capabilitiesOf, connectorRef } from "./capabilities.ts";
import { readDeclarations } from "./declarations.ts";
import { gapRef } from "./refs.ts";
import { ACCESS_HOLDS_MS, type Reported, reportedOn } from "./results.ts";
import type { Readiness } from "./schema/agent-package.ts";
import type { CapabilityPack, Connector } from "./schema/capability-pack.ts";
import type { Instance } from "./schema/instance.ts";

type Findings = Pick<Reported, "access"> &
  Partial<
    Pick<SourceHealth, "status" | "checkedAt" | "watermark" | "staleAfter" | "refreshRequired">
  >;

export type Survey = Awaited<ReturnType<typeof surveyOf>>;

/** What the instance declares, set against what its sources have shown. It contacts none. */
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
  const statuses = {
    access_status: access,
    freshness_status: freshness,
    index_status: index,
  } as const;
  return {
    connector_ref: connector.id,
    connector_type: connector.connector_type,
    source_ref: connector.source_ref,
    ...statuses,
    understanding_status: understandingOf(statuses),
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

function understandingOf(
  source: Pick<Readiness, "access_status" | "freshness_status" | "index_status">,
): Readiness["understanding_status"] {
  if (source.index_status === "planned") return "planned";
  if (source.index_status !== "declared") return "gap";
  if (source.access_status !== "passed") return "searchable_access_unproven";
  return source.freshness_status === "fresh" ? "ready" : "usable_with_freshness_gap";
}
