import type { Survey } from "./readiness.ts";
import { nameIn } from "./refs.ts";
import type { QuestionRoute, Readiness } from "./schema/agent-package.ts";
import type { FederationPack } from "./schema/federation-pack.ts";

/** For each kind of question: where to look, what an answer owes, and what to do without one. */

const CONTRACT = {
  requires_evidence_refs: "Cite the evidence for each claim.",
  requires_source_freshness_summary: "Say how fresh each source is.",
  requires_visible_gaps: "Name every gap that bears on the answer.",
};

const contract = {
  answer_contract: Object.values(CONTRACT),
  answer_contract_policy: Object.fromEntries(Object.keys(CONTRACT).map((flag) => [flag, true])),
};

export function stateRoute({ pack, readiness }: Survey): QuestionRoute {
  return {
    id: `question_route.${nameIn(pack.instance_ref)}.current_state`,
    intent: "How do things stand, and why?",
    source_order: [pack.instance_ref, ...readiness.map(({ connector_ref }) => connector_ref)],
    tool_refs: ["tool.countersign.context", "tool.countersign.brief"],
    tool_action_refs: ["tool_action.countersign.context"],
    required_source_coverage: readiness.map(coverageOf),
    required_actions: ['countersign context --about "…"'],
    ...contract,
    fallback_policy: {
      when_unavailable: "Say that nothing has been accepted on it, and search the evidence.",
      when_stale: "Pass on what is marked stale as stale.",
    },
    gap_behavior: { gap_refs: readiness.flatMap(({ gap_refs }) => gap_refs) },
  };
}

export function sourceRoutes({ pack, sources }: Survey, readiness: Readiness): QuestionRoute[] {
  const { connector_ref: connector } = readiness;
  const source = sources.get(connector);
  const declaration = source?.declaration;
  const bindings = pack.tool_capability_bindings.filter(({ connector_refs }) =>
    connector_refs.includes(connector),
  );
  const indexTools = pack.index_manifests
    .filter(
      ({ index_ref, status }) => status === "declared" && readiness.index_refs.includes(index_ref),
    )
    .flatMap(({ query_surface }) => query_surface.tool_ref ?? []);
  const questions = declaration?.questionRoutes ?? [
    { id: "search", question: `What does ${readiness.source_ref} hold?`, toolActions: [] },
  ];
  return questions.map(({ id, question, toolActions }) => ({
    id: `question_route.${nameIn(connector)}.${nameIn(id)}`,
    intent: question,
    source_order: [connector],
    tool_refs: [...new Set([...indexTools, ...bindings.map(({ tool_ref }) => tool_ref)])],
    tool_action_refs: [
      ...toolActions.map((action) => `tool_action.${action}`),
      ...bindings.map(({ action_ref }) => action_ref),
    ],
    required_source_coverage: [coverageOf(readiness)],
    required_actions: [
      ...(source?.refreshRequired ? [`countersign source pull ${source.name}`] : []),
      ...(source ? ['countersign search "…"'] : []),
    ],
    ...contract,
    fallback_policy: {
      when_unavailable: declaration?.gapBehaviour ?? "Say that it could not be read.",
      when_stale: "Refresh it, or say when it was last checked.",
    },
    gap_behavior: { gap_refs: readiness.gap_refs },
  }));
}

export function federatedRoutes(pack: FederationPack, gapRefs: string[]): QuestionRoute[] {
  const { when_unavailable, when_stale } = pack.repair_policy;
  return pack.route_refs.map((id) => ({
    id,
    intent: pack.description ?? `Ask ${pack.remote_instance_refs.map(nameIn).join(" and ")}.`,
    source_order: pack.remote_instance_refs,
    tool_refs: ["tool.countersign.federation"],
    tool_action_refs: pack.tool_action_refs,
    required_source_coverage: [],
    required_actions: [`countersign federation ask ${nameIn(id)}`],
    answer_contract: [...contract.answer_contract, pack.output_policy.answer_boundary],
    answer_contract_policy: { ...contract.answer_contract_policy, safe_summary_only: true },
    fallback_policy: { when_unavailable, when_stale },
    gap_behavior: { gap_refs: gapRefs },
  }));
}

function coverageOf({ connector_ref }: Readiness) {
  return { coverage_ref: `coverage.${nameIn(connector_ref)}`, connector_refs: [connector_ref] };
}
