import * as z from "zod";
import { explain } from "../../../base/errors.ts";
import { fetchOutside } from "../../../base/fetch.ts";
import { readJsonFile } from "../../../kinds/records/json-file.ts";
import { openWorkspace } from "../../../store/workspace/open.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { trustAt } from "../../../trust/source.ts";
import { nameIn } from "../refs.ts";
import { type Location, placeIn, type ServerLocation, tokenFor } from "./locations.ts";
import {
  ANSWER_OPERATION,
  MOST_HOPS,
  type Question,
  type Reason,
  type Reply,
  reply,
} from "./reply.ts";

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
export async function reach(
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
