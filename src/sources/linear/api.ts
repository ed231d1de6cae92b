import * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { Connection } from "../module.ts";
import {
  type Answer,
  numberIn,
  parseReply,
  refuseToken,
  sendTo,
  tokenOf,
  USUAL_LIMIT_MS,
} from "../service.ts";

export const LINEAR = "Linear";

const extensions = z.object({ code: z.string().optional(), type: z.string().optional() });
const refusal = z.object({
  errors: z.array(z.object({ message: z.string(), extensions: extensions.optional() })),
});

export async function query<Data>(
  connection: Connection,
  data: { query: string; variables: object },
  schema: z.ZodType<Data>,
): Promise<Data> {
  const token = tokenOf(connection) ?? refuseToken(LINEAR, connection);
  // An API key goes bare, and an OAuth token as a bearer's.
  const authorization = token.startsWith("lin_api_") ? token : `Bearer ${token}`;
  const url = String(connection.options.url);
  const request = { method: "POST", url, headers: { authorization }, data } as const;
  const answer = await sendTo({ name: LINEAR, limitedFor }, connection, request);
  const error = errorIn(answer);
  if (answer.status === 401 || /authentication/i.test(error?.kind ?? "")) {
    refuseToken(LINEAR, connection);
  }
  // Data may come beside an error, with holes in it that a cursor must not pass over.
  if (error || answer.status >= 400) {
    fail(
      "SOURCE_REFUSED",
      `${LINEAR} refused a query: ${error?.message ?? `HTTP ${answer.status}`}`,
      "Check the source's URL, and that the token may read the team.",
    );
  }
  return parseReply(LINEAR, z.object({ data: schema }), answer.data).data;
}

function errorIn({ data }: Answer) {
  const [first] = refusal.safeParse(data).data?.errors ?? [];
  const kind = `${first?.extensions?.code} ${first?.extensions?.type}`;
  return first && { message: first.message, kind };
}

function limitedFor(answer: Answer): number | undefined {
  if (answer.status !== 429 && !/ratelimited/i.test(errorIn(answer)?.kind ?? "")) return undefined;
  const seconds = numberIn(answer, "retry-after");
  if (seconds !== undefined) return seconds * 1000;
  const budget =
    numberIn(answer, "x-ratelimit-requests-remaining") === 0 ? "requests" : "complexity";
  const reset = numberIn(answer, `x-ratelimit-${budget}-reset`);
  return reset ? reset - Date.now() : USUAL_LIMIT_MS;
}
