import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { texts } from "../../kinds/records/schema/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { allowsCopies } from "./federation/packs.ts";
import { readEntries } from "./files.ts";
import { agentPackages } from "./package.ts";
import { nameIn, refOf } from "./refs.ts";
import type { AgentPackage } from "./schema/agent-package.ts";

const text = z.string();

const sourceStatus = z.looseObject({
  connector_ref: text,
  access_status: text.optional(),
  freshness_status: text.optional(),
  understanding_status: text.optional(),
});

const assertions = z
  .looseObject({
    required_route_ids: texts,
    required_source_coverage_refs: texts,
    required_tool_refs: texts,
    required_tool_action_refs: texts,
    required_source_gap_refs: texts,
    required_open_question_fragments: texts,
    required_federation_pack_ids: texts,
    required_remote_instance_refs: texts,
    materialization_false_for_pack_ids: texts,
    required_answer_policy_flags: texts,
    required_source_status: z.array(sourceStatus),
  })
  .partial();
type Assertions = z.output<typeof assertions>;

/** What an agent package must hold for a question to be answerable from it. */
const pressureQuestion = z.looseObject({
  id: refOf("package_pressure_question"),
  status: z.enum(["ready", "planned"]),
  package_id: text,
  question: text,
  intent: text.optional(),
  assertions,
});

export const pressureRegistry = z.looseObject({
  id: refOf("package_pressure_question_registry"),
  generated_at: text,
  cases: z.array(pressureQuestion).min(1),
  invariant: z.looseObject({
    assertions_check_package_fields_not_answer_text: z.boolean(),
    private_corpora_not_required: z.boolean(),
    gap_visibility_is_tested: z.boolean(),
  }),
});

type PressureQuestion = z.output<typeof pressureQuestion>;

const outcome = z.object({
  id: z.string(),
  question: z.string(),
  status: z.enum(["passed", "failed", "skipped"]),
  missing: z.array(z.string()),
});

export const testPackages = defineOperation({
  name: "context.test",
  summary: "Check that the instance's agent packages hold what pressure questions need",
  access: "read",
  local: true,
  input: z.object({
    file: z.string().optional().describe("By default, each source is asked to be ready"),
    planned: z.boolean().default(false).describe("Also run the questions that are only planned"),
  }),
  output: z.object({ ok: z.boolean(), cases: z.array(outcome) }),
  async run({ workspace, cwd }, { file, planned }) {
    const packages = await agentPackages(workspace);
    const schemas = { registry: pressureRegistry, entry: pressureQuestion };
    const questions = file
      ? await readEntries(cwd, file, "cases", schemas)
      : usualQuestions(packages);
    const cases = questions.map((each) =>
      each.status === "planned" && !planned
        ? { id: each.id, question: each.question, status: "skipped" as const, missing: [] }
        : put(each, packages),
    );
    return { ok: cases.every(({ status }) => status !== "failed"), cases };
  },
});

function put({ id, question, package_id, assertions }: PressureQuestion, packages: AgentPackage[]) {
  const given = packages.find((each) => each.id === package_id);
  const held = packages.map((each) => each.id).join(", ");
  const absent = `the package ${package_id}; this instance has ${held}`;
  const missing = given ? missingFrom(given, assertions) : [absent];
  const status = missing.length > 0 ? ("failed" as const) : ("passed" as const);
  return { id, question, status, missing };
}

function usualQuestions([given]: AgentPackage[]): PressureQuestion[] {
  if (!given?.source_context.source_readiness.length) {
    fail(
      "NOT_FOUND",
      "This instance has no source to ask about.",
      "Add one with `countersign source add`, or name a file of pressure questions.",
    );
  }
  return given.source_context.source_readiness.map(({ connector_ref }) => ({
    id: `package_pressure_question.${nameIn(connector_ref)}`,
    status: "ready",
    package_id: given.id,
    question: `Can an agent rely on ${connector_ref}?`,
    assertions: { required_source_status: [{ connector_ref, understanding_status: "ready" }] },
  }));
}

const STATUSES = ["access_status", "freshness_status", "understanding_status"] as const;

/** What the assertions ask for and the package lacks, a line for each. */
function missingFrom(given: AgentPackage, wanted: Assertions): string[] {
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
  const copyless = idsOf(packs.filter((pack) => !allowsCopies(pack)));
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
    ...absent("a ban on copies in", wanted.materialization_false_for_pack_ids, copyless),
    ...absent("the answer policy", wanted.required_answer_policy_flags, flags),
    ...(wanted.required_open_question_fragments ?? [])
      .filter((fragment) => !given.open_questions.some((question) => question.includes(fragment)))
      .map((fragment) => `an open question with "${fragment}"`),
    ...missingStatuses(given, wanted),
    // A misspelt assertion must not pass for one that holds.
    ...absent("a way to check", Object.keys(wanted), Object.keys(assertions.shape)),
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
