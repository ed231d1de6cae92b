import * as z from "zod";
import { explain, fail } from "../../../base/errors.ts";
import { fetchOutside } from "../../../base/fetch.ts";
import { readJsonFile } from "../../../kinds/records/json-file.ts";
import { openWorkspace } from "../../../store/workspace/open.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Call, Workspace } from "../../../store/workspace/workspace.ts";
import { trustAt } from "../../../trust/source.ts";
import { needsRefresh, surveyOf } from "../capabilities.ts";
import { findInstance } from "../instance.ts";
import { nameIn } from "../refs.ts";
import type { FederationPack } from "../schema/federation-pack.ts";
import {
  type Location,
  placeIn,
  readLocations,
  type ServerLocation,
  tokenFor,
} from "./locations.ts";
import { allowsCopies, faultOf, packsOf, type Recorded } from "./packs.ts";
import {
  ANSWER_OPERATION,
  type Answer,
  answer,
  type Gap,
  MOST_HOPS,
  type Question,
  question,
  type Reason,
  type Reply,
  reply,
} from "./reply.ts";
import { sharedSummaries } from "./summaries.ts";

/** Answering and asking call each other: an answer may ask onward, and a local store answers here. */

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
async function answerFor(call: Call, asked: Question): Promise<Reply> {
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
  const onward = await consult(call, asked.instance, { ...asked, via: askers });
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

export interface Consulted {
  /** Each with the pack under which it was asked for. */
  answers: { answer: Answer; pack: FederationPack }[];
  gaps: Gap[];
}

/** Puts a question to every instance that `asker` has a pack for on its route. */
export async function consult(
  call: Call,
  asker: string,
  question: Omit<Question, "instance">,
): Promise<Consulted> {
  const locations = await readLocations(call.workspace.place).catch((error: unknown) => {
    // The error may quote the settings, and is for this instance's own user alone.
    if (question.via.length === 0) throw error;
    return new Map<string, Location>();
  });
  const ask = async (instance: string, recorded: Recorded): Promise<Reply | Reason> => {
    const location = locations.get(instance);
    const fault = faultOf(recorded) ?? faultOfChain([...question.via, asker], instance);
    if (fault || !location) return fault ?? "not_located";
    const asked = { ...question, instance };
    const outcome =
      "server" in location
        ? await askServer(call, location, asked)
        : await askStore({ ...call, actor: `agent:${nameIn(asker)}` }, location.folder, asked);
    if (typeof outcome === "string") return outcome;
    return outcome.answers[0]?.instance_ref === instance ? outcome : "wrong_instance";
  };

  const remotes = remotesOn(await packsOf(call.workspace, asker), question.route);
  const replies = await Promise.all(
    [...remotes].map(async ([instance, recorded]) => {
      const outcome = await ask(instance, recorded);
      if (typeof outcome === "string")
        return { answers: [], gaps: [{ instance_ref: instance, reason: outcome }] };
      const answers = outcome.answers.map((answer) => ({ answer, pack: recorded.value }));
      return { answers, gaps: outcome.gaps };
    }),
  );
  // An instance's direct answer comes before one that another instance relays.
  const answers = [
    ...replies.flatMap((each) => each.answers.slice(0, 1)),
    ...replies.flatMap((each) => each.answers.slice(1)),
  ];
  const gaps = replies.flatMap((each) => each.gaps);
  return {
    answers: firstOfEach(answers, ({ answer }) => answer.instance_ref),
    gaps: firstOfEach(gaps, ({ instance_ref, reason }) => `${instance_ref} ${reason}`),
  };
}

/** Where several packs name one instance, a usable one wins. */
function remotesOn(packs: Recorded[], route: string): Map<string, Recorded> {
  const remotes = new Map<string, Recorded>();
  for (const recorded of packs.filter(({ value }) => value.route_refs.includes(route))) {
    for (const instance of recorded.value.remote_instance_refs) {
      if (!remotes.has(instance) || !faultOf(recorded)) remotes.set(instance, recorded);
    }
  }
  return remotes;
}

function faultOfChain(askers: string[], instance: string): Reason | undefined {
  if (askers.includes(instance)) return "cycle";
  return askers.length > MOST_HOPS ? "too_far" : undefined;
}

function firstOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const firsts = new Map<string, Item>();
  for (const item of items) if (!firsts.has(keyOf(item))) firsts.set(keyOf(item), item);
  return [...firsts.values()];
}

/** Each instance waits this much less than its asker, so it can still say who was silent. */
const HOP_MS = 4_000;

const REFUSALS: Record<string, Reason> = {
  UNAUTHENTICATED: "token_refused",
  FORBIDDEN: "not_granted",
  WRONG_INSTANCE: "wrong_instance",
};
const refusal = z.object({ error: z.object({ code: z.enum(Object.keys(REFUSALS)) }) });

/** The other instance's reply, or why there is none. */
async function askStore(call: Call, folder: string, question: Question): Promise<Reply | Reason> {
  try {
    const place = await placeIn(folder);
    if (!place) return "unreachable";
    // Under its own trust, not the asker's: whose packs count there is not for the asker to say.
    const { catalogue, coreViews } = call.workspace;
    const workspace = await openWorkspace(place, { catalogue, coreViews, ...trustAt(place) });
    const there = { ...call, cwd: place.root };
    return await workspace.views
      .read((db) => answerFor({ ...there, workspace: { ...workspace, db } }, question))
      .finally(() => workspace.close());
  } catch (error) {
    return REFUSALS[explain(error).code] ?? "unreachable";
  }
}

async function askServer(
  call: Call,
  location: ServerLocation,
  question: Question,
): Promise<Reply | Reason> {
  const token = tokenFor(question.instance, location);
  if (!token) return "no_token";
  const url = new URL(`/api/${ANSWER_OPERATION}`, location.server);
  for (const [field, given] of Object.entries(question)) {
    for (const value of [given ?? []].flat()) url.searchParams.append(field, value);
  }
  const timeout = AbortSignal.timeout(HOP_MS * (MOST_HOPS - question.via.length));
  const response = await fetchOutside(url, {
    headers: { authorization: `Bearer ${token}` },
    redirect: "error",
    signal: AbortSignal.any([call.signal, timeout]),
  }).catch(() => undefined);
  if (!response) return "unreachable";
  const body = response.body ?? [];
  if (response.ok) return readJsonFile(body, reply).catch(() => "bad_answer");
  const refused = await readJsonFile(body, refusal).catch(() => undefined);
  return REFUSALS[refused?.error.code ?? ""] ?? "unreachable";
}
