import { fail } from "../../../base/errors.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Call, Workspace } from "../../../store/workspace/workspace.ts";
import { needsRefresh, surveyOf } from "../capabilities.ts";
import { findInstance } from "../instance.ts";
import { consult } from "./consult.ts";
import { allowsCopies, faultOf, packsOf } from "./packs.ts";
import { ANSWER_OPERATION, answer, type Question, question, type Reply, reply } from "./reply.ts";
import { sharedSummaries } from "./summaries.ts";

export const answerInstance = defineOperation({
  name: ANSWER_OPERATION,
  summary: "Answer another instance, on a route that a person here has granted it",
  access: "read",
  role: "federation",
  input: question,
  output: reply,
  run: answerFor,
});

/** The asker is the caller's actor, which a server takes from the token: `agent:<its name>`. */
export async function answerFor(call: Call, asked: Question): Promise<Reply> {
  const { workspace } = call;
  const own = await findInstance(workspace);
  if (own?.instance.instance_ref !== asked.instance || own.disputed) {
    fail("WRONG_INSTANCE", `This is not ${asked.instance}.`, "Check the address.");
  }
  const { instance } = own;
  // An answer that is passed on reaches every instance on the way, so each needs its own grant.
  const askers = [...asked.via, call.actor.replace(/^agent:/, "state_instance.")];
  const grants = await Promise.all(askers.map((asker) => grantsTo(workspace, asker, asked)));
  const { readiness } = await surveyOf(workspace, instance);
  const given = answer.parse({
    instance_ref: instance.instance_ref,
    sensitivity: instance.sensitivity_default,
    may_keep: grants.flat().every(allowsCopies),
    ...(await sharedSummaries(workspace, grants, asked.about)),
    freshness: {
      answered_at: new Date().toISOString(),
      requires_refresh_before_external_action: needsRefresh(readiness),
      sources: readiness,
    },
  });
  if (!grants.every((packs) => packs.some(({ asks_onward }) => asks_onward)))
    return { answers: [given], gaps: [] };
  const onward = await consult(call, asked.instance, { ...asked, via: askers }, answerFor);
  return { answers: [given, ...onward.answers.map((each) => each.answer)], gaps: onward.gaps };
}

async function grantsTo(workspace: Workspace, asker: string, { instance, route }: Question) {
  const grants = (await packsOf(workspace, asker))
    .filter((recorded) => !faultOf(recorded))
    .map(({ value }) => value)
    .filter((pack) => pack.remote_instance_refs.includes(instance))
    .filter((pack) => pack.route_refs.includes(route));
  if (grants.length > 0) return grants;
  return fail(
    "FORBIDDEN",
    `${asker} has not been granted ${route}.`,
    "A person of this instance can allow it with `countersign federation grant`.",
  );
}
