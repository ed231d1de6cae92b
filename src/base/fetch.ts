import type { Dispatcher } from "undici";
import { messageOf } from "./errors.ts";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export function isLoopback({ hostname }: URL): boolean {
  return LOOPBACK.test(hostname);
}

/** Whether a token may be sent there: it never crosses a network in the clear. */
export function isSecureUrl(url: URL): boolean {
  return url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url));
}

// Callers set their own time limits. undici's 300 s would cut off a model that is still thinking.
const UNTIMED = { headersTimeout: 0, bodyTimeout: 0 };

let direct: Dispatcher | undefined;
let byEnvironment: Dispatcher | undefined;

/** `fetch` that honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY. Loopback never goes to a proxy. */
export async function fetchOutside(url: string | URL, init: RequestInit): Promise<Response> {
  const { Agent, EnvHttpProxyAgent, fetch } = await import("undici");
  const dispatcher = isLoopback(new URL(url))
    ? (direct ??= new Agent(UNTIMED))
    : (byEnvironment ??= new EnvHttpProxyAgent(UNTIMED));
  // undici and Node each declare the same types.
  return fetch(url, { ...(init as object), dispatcher }) as Promise<unknown> as Promise<Response>;
}

/** `fetch` says only that it failed, and keeps the reason in the error's cause. */
export function whyUnanswered(error: unknown): string {
  return messageOf((error instanceof Error && error.cause) || error);
}
