import * as z from "zod";
import { defineOperation } from "../../store/workspace/operation.ts";
import { answerTo, type QuestionKey, questionKeys, statement } from "./answers.ts";
import { compose } from "./compose.ts";
import { saysFresh } from "./freshness.ts";
import { focusInput, isOpen, readRequest } from "./request.ts";
import { listsOf, REFRESH_NOTICE } from "./text.ts";

/** The brief is drawn from a package of this many tokens. */
const BUDGET = 8_000;

const answer = z.object({
  question: z.string(),
  statements: z.array(statement),
  evidence: z.array(z.string()),
  gaps: z.array(z.string()),
});

function byQuestion<Value>(valueFor: (key: QuestionKey) => Value) {
  return Object.fromEntries(questionKeys.map((key) => [key, valueFor(key)])) as Record<
    QuestionKey,
    Value
  >;
}

export const brief = defineOperation({
  name: "brief",
  summary: "Answer eight questions about how things stand, with evidence and gaps, and no model",
  access: "read",
  input: focusInput,
  output: z.object({
    answerability: z.object({
      status: z.enum(["ready", "usable_with_gaps", "not_ready"]),
      gap_count: z.int(),
    }),
    caveats: z.array(z.string()).describe("What may make it out of date, and what was left out"),
    fresh_sources: z.array(z.string()),
    ...byQuestion(() => answer),
  }),
  async run(call, input) {
    const request = await readRequest(call, { ...input, budget: BUDGET });
    const { package: given } = await compose({ ...request, fills: isOpen(request.topic) });
    const lists = listsOf(given);
    const answers = byQuestion((key) => answerTo(key, lists));
    const gap_count = Object.values(answers).reduce((sum, { gaps }) => sum + gaps.length, 0);
    const { sources = [], requires_refresh_before_external_action: needsRefresh } = given.freshness;
    // An agent is told how every source stands. To a person, a fresh one is no caveat.
    const fresh = sources.filter(({ status }) => status === "fresh");
    const caveats = given.freshness.caveats?.filter((caveat) => !saysFresh(caveat)) ?? [];
    const warnings = gap_count + caveats.length + answers.uncertainty.statements.length;
    const usable =
      warnings > 0 || needsRefresh ? ("usable_with_gaps" as const) : ("ready" as const);
    const leftOut = given.excluded_context_summary.filter((each) => !each.recent_change_ref);
    return {
      answerability: {
        status: answers.current_state.statements.length > 0 ? usable : ("not_ready" as const),
        gap_count,
      },
      caveats: [
        ...caveats,
        ...(needsRefresh ? [REFRESH_NOTICE] : []),
        ...leftOut.map(({ summary }) => `Left out: ${summary}`),
      ],
      fresh_sources: fresh.map(({ name }) => name),
      ...answers,
    };
  },
});
