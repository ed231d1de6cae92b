import { named, oneLine } from "../../agents/context/quoting.ts";
import { bullets, headed, REFRESH_NOTICE } from "../../agents/context/text.ts";
import { nameIn } from "./refs.ts";
import type { AgentPackage, QuestionRoute, Readiness } from "./schema/agent-package.ts";

const commandsOf = (route: QuestionRoute) => listed("Run", route.required_actions, ", then ");

/** How an agent with no shell takes a route. */
export function toolCallsOf({ id, tool_refs }: QuestionRoute): string | undefined {
  const calls: Record<string, string> = {
    "tool.countersign.context": 'context {"about": "…"}',
    "tool.countersign.search": 'search {"text": "…"}',
    "tool.countersign.federation": `search ${JSON.stringify({ route: nameIn(id) })}`,
  };
  const made = tool_refs.flatMap((ref) => calls[ref] ?? []);
  return listed("Call", made);
}

/** The package as an agent reads it. Terms common to all routes are listed once. */
export function agentPackageText(given: AgentPackage, stepsOf = commandsOf): string {
  const { source_context: sources, question_routes: routes } = given;
  const { constraints, governance_refs } = given.governance_context;
  const common = (routes[0]?.answer_contract ?? []).filter((term) =>
    routes.every(({ answer_contract }) => answer_contract.includes(term)),
  );
  const ways = routes.flatMap((route) => routeLines(route, stepsOf(route), common));
  return [
    `# Countersign instance ${given.instance_ref}, for ${named(given.agent_context.agent_ref)}`,
    `Goal: ${oneLine(given.review_goal)}`,
    ...(given.freshness.requires_refresh_before_external_action ? [`Note: ${REFRESH_NOTICE}`] : []),
    ...headed("Sources", bullets(sources.source_readiness.map(sourceLine))),
    ...headed("Question routes", ways),
    ...headed("Every answer", bullets(common)),
    ...headed("Governance", bullets([...constraints, listed("Policies", governance_refs)])),
    ...headed("Gaps", bullets(sources.source_gap_refs)),
    ...headed("Open questions", bullets(given.open_questions)),
  ].join("\n");
}

function sourceLine(source: Readiness): string {
  const facts = [
    `access ${source.access_status}`,
    `freshness ${source.freshness_status}`,
    source.checked_at && `checked at ${source.checked_at}`,
    source.source_watermark && `watermark ${named(source.source_watermark)}`,
    source.stale_after && `stale after ${source.stale_after}`,
  ];
  const status = source.understanding_status.replaceAll("_", " ");
  return `${source.connector_ref}: ${status} (${facts.filter(Boolean).join(", ")})`;
}

function routeLines(route: QuestionRoute, steps: string | undefined, common: string[]): string[] {
  const details = [
    steps,
    listed("Tools", [...route.tool_refs, ...route.tool_action_refs]),
    ...route.answer_contract.filter((term) => !common.includes(term)),
    `If unavailable: ${route.fallback_policy.when_unavailable}`,
    `If stale: ${route.fallback_policy.when_stale}`,
  ];
  return [
    ...bullets([`${route.intent} [${route.id}]`]),
    ...details.flatMap((detail) => (detail ? `  ${oneLine(detail)}` : [])),
  ];
}

function listed(label: string, items: string[], separator = ", "): string | undefined {
  return items.length > 0 ? `${label}: ${items.join(separator)}` : undefined;
}
