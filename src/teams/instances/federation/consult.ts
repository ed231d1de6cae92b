import type { Call } from "../../../store/workspace/workspace.ts";
import type { FederationPack } from "../schema/federation-pack.ts";
import { type Location, readLocations } from "./locations.ts";
import { faultOf, packsOf, type Recorded } from "./packs.ts";
import { type Answerer, reach } from "./reach.ts";
import { type Answer, type Gap, MOST_HOPS, type Question, type Reason } from "./reply.ts";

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
      return typeof outcome === "string"
        ? { answers: [], gaps: [{ instance_ref: instance, reason: outcome }] }
        : {
            answers: outcome.answers.map((answer) => ({ answer, pack: recorded.value })),
            gaps: outcome.gaps,
          };
    }),
  );
  // An instance's own word comes before what another passes on from it.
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
