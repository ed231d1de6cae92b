import * as z from "zod";
import { fail } from "../../base/errors.ts";
import type { Connection } from "../module.ts";
import {
  type Answer,
  numberIn,
  parseReply,
  type Request,
  refuseToken,
  sendTo,
  tokenOf,
  USUAL_LIMIT_MS,
} from "../service.ts";

export const GITHUB = "GitHub";

export function repositoryUrl({ options, place }: Connection, path = ""): string {
  return `${options.url}/repos/${place}${path}`;
}

/** The API of a host that GitHub's pages are on. */
export function apiOf(host = "github.com"): string {
  const isHosted = host === "github.com" || host.endsWith(".ghe.com");
  return isHosted ? `https://api.${host}` : `https://${host}/api/v3`;
}

/** Answers 200, or 304 if the `etag` still holds. `next` is the following page, if there is one. */
export async function get(connection: Connection, url: string, etag?: string) {
  const headers = etag ? { "if-none-match": etag } : undefined;
  const answer = await send(connection, { method: "GET", url, headers });
  if (answer.status >= 400) {
    fail(
      "SOURCE_REFUSED",
      `${GITHUB} answered HTTP ${answer.status} for ${connection.place}: ${messageIn(answer)}`,
      `Check the repository's name, and that ${connection.options["token-env"]} holds a token that may read its issues and pull requests.`,
    );
  }
  return { ...answer, next: nextPage(answer, url) };
}

/** Every page of one of the repository's lists. */
export async function listAll<Item>(connection: Connection, item: z.ZodType<Item>, path: string) {
  const items: Item[] = [];
  for (let url: string | undefined = repositoryUrl(connection, `${path}?per_page=100`); url; ) {
    const { data, next } = await get(connection, url);
    items.push(...parseReply(GITHUB, z.array(item), data));
    url = next;
  }
  return items;
}

/** It is sent again when no answer comes, so it must be safe to repeat. A refusal is returned. */
export async function send(connection: Connection, request: Request): Promise<Answer> {
  const token = tokenOf(connection);
  const headers = {
    accept: "application/vnd.github+json",
    "x-github-api-version": "2022-11-28",
    ...(token && { authorization: `Bearer ${token}` }),
    ...request.headers,
  };
  const answer = await sendTo({ name: GITHUB, limitedFor }, connection, { ...request, headers });
  if (answer.status === 401) refuseToken(GITHUB, connection);
  if (answer.headers.deprecation) connection.report(`${GITHUB} has deprecated ${request.url}.`);
  return answer;
}

function limitedFor(answer: Answer): number | undefined {
  if (answer.status !== 403 && answer.status !== 429) return undefined;
  const seconds = numberIn(answer, "retry-after");
  if (seconds !== undefined) return seconds * 1000;
  const reset = numberIn(answer, "x-ratelimit-reset");
  if (reset && numberIn(answer, "x-ratelimit-remaining") === 0) return reset * 1000 - Date.now();
  // A plain 403 is a lack of access; only its words tell a secondary limit from that.
  return answer.status === 429 || /rate limit/i.test(messageIn(answer))
    ? USUAL_LIMIT_MS
    : undefined;
}

const refusal = z.object({ message: z.string(), errors: z.array(z.string()).catch([]) });

export function messageIn({ data }: Answer): string {
  const { message = "no reason given", errors = [] } = refusal.safeParse(data).data ?? {};
  return [message, ...errors].join(": ");
}

function nextPage({ headers }: Answer, url: string): string | undefined {
  const next = /<([^<>]+)>;\s*rel="next"/.exec(headers.link ?? "")?.[1];
  if (!next || (next !== url && URL.parse(next)?.origin === new URL(url).origin)) return next;
  return fail(
    "UNEXPECTED_ANSWER",
    `${GITHUB} named a next page on another host, or the same page again.`,
    "It was not followed. Add the source with the URL that the server uses for itself.",
  );
}
