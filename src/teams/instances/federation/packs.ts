import type { Workspace } from "../../../store/workspace/workspace.ts";
import { type Declaration, readDeclarations } from "../declarations.ts";
import { nameIn } from "../refs.ts";
import type { FederationPack } from "../schema/federation-pack.ts";
import { readLocations, tokenFor } from "./locations.ts";
import { describeGap, type Reason } from "./reply.ts";

export type Recorded = Declaration<FederationPack>;

/** Those under which `asker` asks, whether it is this instance or another. */
export async function packsOf(workspace: Workspace, asker: string): Promise<Recorded[]> {
  return (await readDeclarations(workspace, "federation_pack")).filter(
    ({ value }) => value.local_instance_ref === asker && value.status !== "deprecated",
  );
}

/** Why nothing is asked or answered under this pack, if so. */
export function faultOf({ value, disputed }: Recorded): Reason | undefined {
  if (disputed) return "disputed";
  return value.status === "ready" ? undefined : "planned";
}

export function allowsCopies({ materialization_policy: policy }: FederationPack): boolean {
  return policy.local_materialization;
}

interface Terms {
  asker: string;
  remote: string;
  route: string;
  copies: boolean;
  types?: string[];
  records?: string[];
  onward?: boolean;
}

/** A pack of one route between two instances, for those who would rather not write one. */
export function draftPack({ asker, remote, route, copies, ...shared }: Terms): FederationPack {
  const [from, to] = [nameIn(asker), nameIn(remote)];
  return {
    id: `instance_federation_pack.${from}_to_${to}.${nameIn(route)}`,
    description: `${from} asks ${to} about ${nameIn(route)}.`,
    status: "ready",
    federation_mode: "instance_read",
    local_instance_ref: asker,
    remote_instance_refs: [remote],
    route_refs: [route],
    query_surface_refs: ["query_surface.countersign.federation_answer"],
    tool_action_refs: ["tool_action.countersign.federation_ask"],
    source_module_refs: [],
    asks_onward: shared.onward,
    identity_boundary: {
      subject_ref_policy: `Each subject keeps the id that ${to} gave it.`,
      entity_ref_policy: `An entity of ${to} is cited, and never merged with one of ${from}.`,
      cross_instance_join_policy: "Two subjects are the same only if instance and id both are.",
      allowed_subject_types: shared.types,
      allowed_subject_refs: shared.records,
    },
    materialization_policy: {
      local_materialization: copies,
      allowed_artifact_types: copies ? ["safe_summary"] : [],
      raw_remote_corpus_policy: `Source events and documents stay with ${to}.`,
    },
    freshness_policy: { checked_at: "", source_watermark: "", stale_after: "PT24H", gap_refs: [] },
    subject_note_policy: {
      applies: true,
      policy: "A note moves a subject down or explains it, and is shown with it.",
    },
    output_policy: {
      safe_summary_only: true,
      requires_evidence_refs: true,
      answer_boundary: `Say that the answer is from ${to}, and how fresh it is.`,
    },
    repair_policy: {
      when_unavailable: `Say that ${to} gave no answer, and do not guess at one.`,
      when_stale: `Ask ${to} again.`,
      owner: asker,
    },
    invariant: {
      pack_authorizes_remote_query_only: true,
      pack_does_not_copy_raw_remote_data: true,
      gaps_must_be_visible_to_agent: true,
    },
  };
}

/** The packs under which this instance asks, each with the gaps that are known without asking. */
export async function packsWithGaps(workspace: Workspace, own: string) {
  const locations = await readLocations(workspace.place);
  const faultOfLocation = (instance: string): Reason | undefined => {
    const location = locations.get(instance);
    if (!location) return "not_located";
    return "server" in location && !tokenFor(instance, location) ? "no_token" : undefined;
  };
  return (await packsOf(workspace, own)).map((recorded) => {
    const pack = recorded.value;
    const gaps = pack.remote_instance_refs.flatMap((instance_ref) => {
      const reason = faultOf(recorded) ?? faultOfLocation(instance_ref);
      return reason ? [describeGap({ instance_ref, reason })] : [];
    });
    const gapRefs = [...pack.freshness_policy.gap_refs, ...gaps.map(({ ref }) => ref)];
    return { pack, gaps, gapRefs };
  });
}
