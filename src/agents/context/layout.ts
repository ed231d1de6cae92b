import { isIn, type Offer } from "./budget.ts";
import type { ContextPackage, SectionName, SourceFreshness } from "./schema.ts";

/** All of a package but its entries. */
export interface Frame {
  id: string;
  type: "standing" | "deep_dive" | "recent_change";
  createdAt: string;
  validUntil: string;
  persona: ContextPackage["persona_context"];
  goal: string;
  caveats: string[];
  sources?: SourceFreshness[];
  needsRefresh: boolean;
  leftOut: ContextPackage["excluded_context_summary"];
}

/** Puts what is told where State System's format has it. */
export function layOut(frame: Frame, included: readonly Offer[]): ContextPackage {
  const list = <Name extends SectionName>(name: Name) =>
    included.filter(isIn(name)).map(({ entry }) => entry);
  const accepted = [...list("state"), ...list("memory")];
  const evidence = list("evidence");
  return {
    id: frame.id,
    package_type: frame.type,
    created_at: frame.createdAt,
    persona_context: { ...frame.persona, authority_boundaries: list("authority") },
    review_goal: frame.goal,
    recent_change_context: { entries: list("changes") },
    state_context: { snapshots: list("state") },
    journal_context: { recent_entries: list("journal") },
    memory_context: { entries: list("memory") },
    judgment_context: {
      objections: list("objections"),
      acceptances: list("acceptances"),
      retirements: list("retired"),
    },
    ...(list("documents").length > 0 && { document_context: { passages: list("documents") } }),
    evidence_context: {
      evidence_refs: [...evidence.flatMap(({ ref }) => ref ?? []), ...list("unresolved")],
      resolved_evidence: evidence,
      unresolved_evidence_refs: list("unresolved"),
    },
    governance_context: { constraints: list("governance") },
    available_actions: list("actions"),
    excluded_context_summary: [...list("unrouted"), ...frame.leftOut],
    freshness: {
      watermark_refs: [...new Set(included.flatMap(({ watermarks = [] }) => watermarks))],
      valid_until: frame.validUntil,
      requires_refresh_before_external_action: frame.needsRefresh,
      stale_if_refs_change: [...accepted, ...list("governance")].flatMap(({ id }) => id ?? []),
      caveats: frame.caveats,
      sources: frame.sources,
    },
  };
}
