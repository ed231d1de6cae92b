import { createHmac, timingSafeEqual } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { CountersignError, fail } from "../base/errors.ts";
import { fetchOutside, isSecureUrl, whyUnanswered } from "../base/fetch.ts";
import { jsonIn } from "../base/json.ts";
import { program } from "../base/program.ts";
import type { Connection } from "./module.ts";

/** What the connectors of web services have in common. */

const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 250;
const LONGEST_WAIT_MS = 30_000;
const TIMEOUT_MS = 60_000;
/** A service may list a change a little after the time that it gives it. */
export const OVERLAP_MS = 60_000;
/** The wait after a rate limit that does not say when it ends. */
export const USUAL_LIMIT_MS = 60_000;

interface Service {
  name: string;
  /** The milliseconds to wait, if the answer is that of a rate limit. */
  limitedFor(answer: Answer): number | undefined;
}

export interface Request {
  method: "GET" | "POST" | "DELETE";
  url: string;
  headers?: Record<string, string>;
  data?: object;
}

export type Answer = Awaited<ReturnType<typeof sendOnce>>;

async function sendOnce({ method, url, headers: given, data }: Request, signal: AbortSignal) {
  const type = data && { "content-type": "application/json" };
  const headers = { "user-agent": program.name, ...type, ...given };
  const response = await fetchOutside(url, { method, headers, body: JSON.stringify(data), signal });
  const text = await response.text();
  const { status } = response;
  return { status, headers: Object.fromEntries(response.headers), data: jsonIn(text) ?? text };
}

/** Tries again after no answer, a server's fault or a short rate limit. Other answers are returned. */
export async function sendTo(service: Service, { signal, report }: Connection, request: Request) {
  for (let attempt = 1; ; attempt++) {
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    const answer = await sendOnce(request, AbortSignal.any([signal, timeout])).catch((error) =>
      timeout.aborted ? `no answer in ${TIMEOUT_MS / 1000} s` : whyUnanswered(error),
    );
    signal.throwIfAborted();
    const isAnswered = typeof answer !== "string";
    const limit = isAnswered ? service.limitedFor(answer) : undefined;
    if (isAnswered && limit === undefined && answer.status < 500) return answer;

    const cause = isAnswered ? `HTTP ${answer.status}` : answer;
    const wait = Math.max(limit ?? 0, FIRST_PAUSE_MS * 2 ** (attempt - 1));
    if (attempt === ATTEMPTS || wait > LONGEST_WAIT_MS) {
      if (limit !== undefined) throw rateLimited(service.name, new Date(Date.now() + wait));
      fail(
        "SOURCE_UNREACHABLE",
        `${service.name} failed ${ATTEMPTS} times in a row: ${cause}.`,
        "Check the network and the URL, then try again. What arrived before is kept.",
      );
    }
    report(`${cause}; trying again in ${wait / 1000} s`);
    await sleep(wait, undefined, { signal });
  }
}

function rateLimited(service: string, retryAt: Date) {
  const message = `${service}'s rate limit is reached until ${retryAt.toISOString()}.`;
  const hint = "No pull contacts it before then; the next one goes on from here.";
  return Object.assign(new CountersignError("RATE_LIMITED", message, hint), { retryAt });
}

export function numberIn({ headers }: Answer, name: string): number | undefined {
  const value = Number(headers[name]);
  return Number.isFinite(value) ? value : undefined;
}

export function tokenOf({ options }: Connection): string | undefined {
  return process.env[options["token-env"] ?? ""]?.trim() || undefined;
}

export function refuseToken(service: string, connection: Connection): never {
  const variable = connection.options["token-env"];
  const hint = `Put a token that may read it in ${variable}, then try again.`;
  if (!tokenOf(connection)) {
    fail("TOKEN_MISSING", `${service} needs a token, and ${variable} is not set.`, hint);
  }
  const message = `${service} refused the token in ${variable}: it has expired or was revoked.`;
  return fail("TOKEN_REFUSED", message, hint);
}

/** A token goes to this address, so it must not travel in the clear. */
export function serviceUrl(given: string): string {
  const url = URL.parse(given);
  if (url && isSecureUrl(url) && !(url.username || url.password || url.search || url.hash)) {
    return url.href.replace(/\/+$/, "");
  }
  return fail(
    "INVALID_INPUT",
    "The URL must start with https:// (or http:// on loopback), and hold no user, password or query.",
    "Nothing was stored. Tokens come from the environment.",
  );
}

export function parseReply<Value>(service: string, schema: z.ZodType<Value>, data: unknown) {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const { path = [], message = "" } = parsed.error.issues[0] ?? {};
  return fail(
    "UNEXPECTED_ANSWER",
    `What ${service} sent is not as documented, at ${z.core.toDotPath(path) || "its top"}: ${message}.`,
    "Check the source's URL, or its module.",
  );
}

export function isSigned(body: Uint8Array, secret: string, hex = ""): boolean {
  const expected = createHmac("sha256", secret).update(body).digest();
  return /^[0-9a-f]{64}$/.test(hex) && timingSafeEqual(Buffer.from(hex, "hex"), expected);
}

/** In one spelling, so that times compare as text and both routes give the same JSON. */
export const serviceTime = z.iso
  .datetime({ offset: true })
  .transform((text) => new Date(text).toISOString());

/** Polling and webhooks differ on whether no text is null, absent or empty. */
export const serviceText = z
  .string()
  .nullish()
  .transform((text) => text?.toWellFormed() ?? "");

export function latestOf(...times: (string | undefined)[]): string | undefined {
  return times.reduce((latest, time) => ((time ?? "") > (latest ?? "") ? time : latest), undefined);
}
