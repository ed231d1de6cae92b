import * as z from "zod";
import { explain } from "../../../base/errors.ts";
import { fetchOutside } from "../../../base/fetch.ts";
import { readJsonFile } from "../../../kinds/records/json-file.ts";
import { openWorkspace } from "../../../store/workspace/open.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { trustAt } from "../../../trust/source.ts";
import { nameIn } from "../refs.ts";
import type { FederationPack } from "../schema/federation-pack.ts";
import {
  type Location,
  placeIn,
  readLocations,
  type ServerLocation,
  tokenFor,
} from "./locations.ts";
import { faultOf, packsOf, type Recorded } from "./packs.ts";
import {
  ANSWER_OPERATION,
  type Answer,
  type Gap,
  MOST_HOPS,
  type Question,
  type Reason,
  type Reply,
  reply,
} from "./reply.ts";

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
  answerer: Answerer,
): Promise<Consulted> {
  const locations = await readLocations(call.workspace.place).catch((error: unknown) => {
    // The error may quote the settings, and is for this instance's own user alone.
    if (question.via.length === 0) throw error;
    return new Map<string, Location>();
  });
  const ask = (instance: string, recorded: Recorded) => {
    const location = locations.get(instance);
    const fault = faultOf(recorded) ?? faultOfChain([...question.via, asker], instance);
    if (fault || !location) return fault ?? "not_located";
    return reach(call, asker, location, { ...question, instance }, answerer);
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
  return {
    answers: firstOfEach(answers, ({ answer }) => answer.instance_ref),
    gaps: firstOfEach(
      replies.flatMap(({ gaps }) => gaps),
      ({ instance_ref, reason }) => `${instance_ref} ${reason}`,
    ),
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

export type Answerer = (call: Call, question: Question) => Promise<Reply>;

/** The other instance's reply, or why there is none. */
async function reach(
  call: Call,
  asker: string,
  location: Location,
  question: Question,
  answerer: Answerer,
): Promise<Reply | Reason> {
  const outcome =
    "server" in location
      ? await askServer(call, location, question)
      : await askStore({ ...call, actor: `agent:${nameIn(asker)}` }, location, question, answerer);
  if (typeof outcome === "string") return outcome;
  return outcome.answers[0]?.instance_ref === question.instance ? outcome : "wrong_instance";
}

async function askStore(
  call: Call,
  { folder }: { folder: string },
  question: Question,
  answerer: Answerer,
): Promise<Reply | Reason> {
  try {
    const place = await placeIn(folder);
    if (!place) return "unreachable";
    // Under its own trust, not the asker's: whose packs count there is not for the asker to say.
    const { catalogue, coreViews } = call.workspace;
    const workspace = await openWorkspace(place, { catalogue, coreViews, ...trustAt(place) });
    return await workspace.views
      .read((db) =>
        answerer({ ...call, workspace: { ...workspace, db }, cwd: place.root }, question),
      )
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
