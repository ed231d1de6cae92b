import type { AgentPackage } from "./schema/agent-package.ts";
import { type Assertions, assertionNames } from "./schema/pressure.ts";

const STATUSES = ["access_status", "freshness_status", "understanding_status"] as const;

/** What the assertions ask for and the package lacks, a line for each. */
export function missingFrom(given: AgentPackage, wanted: Assertions): string[] {
  const { question_routes: routes, federation_packs: packs } = given;
  const absent = (what: string, refs: string[] | undefined, held: string[]) =>
    (refs ?? []).filter((ref) => !held.includes(ref)).map((ref) => `${what} ${ref}`);
  const coverage = routes
    .flatMap((route) => route.required_source_coverage)
    .flatMap(({ coverage_ref, connector_refs }) => [coverage_ref, ...connector_refs]);
  const flags = routes.flatMap(({ answer_contract_policy: policy }) =>
    Object.keys(policy).filter((flag) => policy[flag]),
  );
  const idsOf = (items: { id: string }[]) => items.map(({ id }) => id);
  const keepingNothing = packs.filter((pack) => !pack.materialization_policy.local_materialization);
  const remotes = given.evidence_context.federated_instance_refs;
  const tools = routes.flatMap(({ tool_refs }) => tool_refs);
  return [
    ...absent("the route", wanted.required_route_ids, idsOf(routes)),
    ...absent("coverage of", wanted.required_source_coverage_refs, coverage),
    ...absent("the tool", wanted.required_tool_refs, tools),
    ...absent("the tool action", wanted.required_tool_action_refs, given.available_actions),
    ...absent("the gap", wanted.required_source_gap_refs, given.source_context.source_gap_refs),
    ...absent("the federation pack", wanted.required_federation_pack_ids, idsOf(packs)),
    ...absent("the remote instance", wanted.required_remote_instance_refs, remotes),
    ...absent(
      "a ban on copies in",
      wanted.materialization_false_for_pack_ids,
      idsOf(keepingNothing),
    ),
    ...absent("the answer policy", wanted.required_answer_policy_flags, flags),
    ...(wanted.required_open_question_fragments ?? [])
      .filter((fragment) => !given.open_questions.some((question) => question.includes(fragment)))
      .map((fragment) => `an open question with "${fragment}"`),
    ...missingStatuses(given, wanted),
    // A misspelt assertion must not pass for one that holds.
    ...absent("a way to check", Object.keys(wanted), [...assertionNames]),
  ];
}

function missingStatuses({ source_context }: AgentPackage, wanted: Assertions): string[] {
  return (wanted.required_source_status ?? []).flatMap((expected) => {
    const ref = expected.connector_ref;
    const source = source_context.source_readiness.find((each) => each.connector_ref === ref);
    if (!source) return `the source ${ref}`;
    return STATUSES.filter((field) => expected[field] && expected[field] !== source[field]).map(
      (field) => `${field} ${expected[field]} on ${ref}, which has ${source[field]}`,
    );
  });
}
