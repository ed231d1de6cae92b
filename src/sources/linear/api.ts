import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { fetchOutside } from "../../base/fetch.ts";
import type { Connection } from "../module.ts";
import {
  type Answer,
  numberIn,
  parseReply,
  refuseToken,
  requestWithRetries,
  tokenOf,
} from "../service.ts";

export const LINEAR = "Linear";
const MINUTE_MS = 60_000;

const extensions = z.object({ code: z.string().optional(), type: z.string().optional() });
const refusal = z.object({
  errors: z.array(z.object({ message: z.string(), extensions: extensions.optional() })),
});

export async function query<Data extends z.ZodType>(
  connection: Connection,
  request: { query: string; variables: object },
  schema: Data,
): Promise<z.output<Data>> {
  const token = tokenOf(connection) ?? refuseToken(LINEAR, connection);
  // An API key goes bare, and an OAuth token as a bearer's.
  const authorization = token.startsWith("lin_api_") ? token : `Bearer ${token}`;
  const answer = await requestWithRetries(connection, {
    service: LINEAR,
    limitedFor,
    async send(signal) {
      const response = await fetchOutside(String(connection.options.url), {
        method: "POST",
        headers: { authorization, "content-type": "application/json" },
        body: JSON.stringify(request),
        signal,
      });
      const isJson = response.headers.get("content-type")?.includes("json");
      const data: unknown = await (isJson ? response.json() : response.text());
      return { status: response.status, headers: Object.fromEntries(response.headers), data };
    },
  });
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
  return parseReply(
    LINEAR,
    schema,
    parseReply(LINEAR, z.object({ data: z.unknown() }), answer.data).data,
  );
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
  return reset ? reset - Date.now() : MINUTE_MS;
}
