import { resolve } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { missingFrom } from "./assertions.ts";
import { readEntries } from "./files.ts";
import { agentPackages } from "./package.ts";
import { nameIn } from "./refs.ts";
import type { AgentPackage } from "./schema/agent-package.ts";
import { pressureQuestion, pressureRegistry } from "./schema/pressure.ts";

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
      ? await readEntries({ path: resolve(cwd, file), name: file }, "cases", schemas)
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
  const missing = given
    ? missingFrom(given, assertions)
    : [
        `the package ${package_id}; this instance has ${packages.map((each) => each.id).join(", ")}`,
      ];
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
