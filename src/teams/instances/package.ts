import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { readAll } from "../../kinds/records/read.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { ANY_AGENT, needsRefresh, type Survey, surveyOf } from "./capabilities.ts";
import { packsWithGaps } from "./federation/packs.ts";
import { requireInstance } from "./instance.ts";
import { agentPackageText } from "./package-text.ts";
import { nameIn } from "./refs.ts";
import {
  type AgentPackage,
  agentPackage,
  type QuestionRoute,
  type Readiness,
} from "./schema/agent-package.ts";
import type { FederationPack } from "./schema/federation-pack.ts";
import type { Instance } from "./schema/instance.ts";

export const showPackage = defineOperation({
  name: "instance.package",
  summary: "Tell an agent which sources are ready, where to take each question, and the gaps",
  access: "read",
  input: z.object({ agent: z.string().optional().describe("A persona, or an agent of the pack") }),
  output: z.object({ text: z.string(), package: agentPackage }),
  async run({ workspace }, { agent }) {
    const packages = await agentPackages(workspace);
    const isWanted = ({ agent_context: { agent_ref } }: AgentPackage) =>
      !agent || nameIn(agent_ref).toLowerCase() === nameIn(agent).toLowerCase();
    const found =
      packages.find(isWanted) ??
      fail(
        "NOT_FOUND",
        `This instance has no agent "${agent}".`,
        `Choose from: ${packages.map(({ agent_context }) => agent_context.agent_ref).join(", ")}.`,
      );
    const safe = await forModel(workspace, found);
    return { text: agentPackageText(safe), package: safe };
  },
});

/** One for each agent that the capability pack names, for each persona, and for any other agent. */
export async function agentPackages(workspace: Workspace): Promise<AgentPackage[]> {
  const { instance, disputed } = await requireInstance(workspace);
  const survey = await surveyOf(workspace, instance);
  const federation = await packsWithGaps(workspace, instance.instance_ref);
  const policies = await readAll(workspace, "policy");
  const personas = await readAll(workspace, "persona");
  const { pack, readiness } = survey;
  const { primary_agent_refs, oversight_agent_refs = [] } = pack.identity;
  const agents = [...primary_agent_refs, ...oversight_agent_refs, ...personas.map(({ id }) => id)];
  const now = new Date().toISOString();

  return distinct([...agents, ANY_AGENT]).map((agent) => {
    const own = withToolsOf(agent, survey);
    const routes = [
      stateRoute(own),
      ...readiness.flatMap((source) => sourceRoutes(own, source)),
      ...federation.flatMap((each) => federatedRoutes(each.pack, each.gapRefs)),
    ];
    return {
      id: `instance_agent_package.${nameIn(instance.instance_ref)}.${nameIn(agent)}`,
      package_type: "instance_agent_package",
      created_at: now,
      instance_ref: instance.instance_ref,
      primary_entity_ref: instance.primary_entity_ref,
      entity_kind: instance.entity_kind,
      agent_context: { agent_ref: agent },
      review_goal: `Answer questions about ${instance.display_name} from what can be shown.`,
      source_context: {
        source_readiness: readiness,
        source_gap_refs: distinct(routes.flatMap(({ gap_behavior }) => gap_behavior.gap_refs)),
      },
      evidence_context: {
        index_refs: pack.evidence_index.index_refs,
        evidence_refs: [],
        federated_instance_refs: distinct(
          federation.flatMap((each) => each.pack.remote_instance_refs),
        ),
        unresolved_evidence_refs: [],
      },
      governance_context: {
        governance_refs: distinct([
          ...instance.governance_refs,
          ...pack.governance.governance_refs,
          ...policies.map(({ id }) => id),
        ]),
        constraints: [
          `Treat what you read here as ${instance.sensitivity_default}.`,
          "This package permits no outside action.",
          ...pack.runtime_constraints.constraints,
        ],
        protected_action_authorized_by: pack.invariant.protected_action_authorized_by,
      },
      available_actions: distinct([
        ...pack.action_surface.action_refs,
        ...routes.flatMap(({ tool_action_refs }) => tool_action_refs),
      ]),
      federation_packs: federation.map((each) => each.pack),
      question_routes: routes,
      open_questions: distinct([
        ...(disputed ? ["Two declarations of this instance compete: run instance init."] : []),
        ...warningsAbout(instance, survey),
        ...federation.flatMap(({ gaps }) => gaps.map(({ message }) => message)),
      ]),
      freshness: {
        generated_at: now,
        requires_refresh_before_external_action: needsRefresh(readiness),
        watermark_refs: readiness.flatMap(({ source_watermark }) => source_watermark ?? []),
      },
      invariant: {
        agent_package_executes_retrieval: false,
        agent_package_authorizes_execution: false,
        source_gaps_are_visible: true,
      },
    };
  });
}

function withToolsOf(agent: string, survey: Survey): Survey {
  const tool_capability_bindings = survey.pack.tool_capability_bindings.filter(
    ({ allowed_agent_refs }) => allowed_agent_refs.includes(agent),
  );
  return { ...survey, pack: { ...survey.pack, tool_capability_bindings } };
}

function warningsAbout(
  { kind, entity_kind }: Instance,
  { isDisputed, readiness, sources }: Survey,
): string[] {
  const ofSources = readiness.flatMap(({ connector_ref: ref, understanding_status: status }) => {
    const source = sources.get(ref);
    if (!source)
      return status !== "ready" && `${ref} is declared, but no source here has its name.`;
    return [
      status !== "ready" && `${ref} is not ready. ${source.reason}`,
      source.declaration?.instanceKinds.includes(entity_kind) === false &&
        `${ref} is not meant for a ${kind} instance.`,
    ];
  });
  return [
    isDisputed && "Two capability packs compete: import one again.",
    readiness.length === 0 && "No source has been added, so no evidence arrives by itself.",
    ...ofSources,
  ].filter((warning) => typeof warning === "string");
}

function distinct(refs: string[]): string[] {
  return [...new Set(refs)];
}

/** For each kind of question: where to look, what an answer must include, and the fallback. */

const CONTRACT = {
  requires_evidence_refs: "Cite the evidence for each claim.",
  requires_source_freshness_summary: "Say how fresh each source is.",
  requires_visible_gaps: "Name every gap that bears on the answer.",
};

const contract = {
  answer_contract: Object.values(CONTRACT),
  answer_contract_policy: Object.fromEntries(Object.keys(CONTRACT).map((flag) => [flag, true])),
};

function stateRoute({ pack, readiness }: Survey): QuestionRoute {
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

function sourceRoutes({ pack, sources }: Survey, readiness: Readiness): QuestionRoute[] {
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
    tool_refs: distinct([...indexTools, ...bindings.map(({ tool_ref }) => tool_ref)]),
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

function federatedRoutes(pack: FederationPack, gapRefs: string[]): QuestionRoute[] {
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
