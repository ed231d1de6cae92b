import { decodeExactly } from "../../src/base/text.ts";
import type { Input, OperationName, Output } from "../../src/doors/operations/registry.ts";
import { forgetTokenHalf, keepTokenHalf, tokenHalf } from "./token-half.ts";

export type { Input, OperationName, Output };

/** The server's own answer that it did not do what was asked. */
export class Refusal extends Error {
  readonly status: number;
  readonly code: string;
  readonly hint: string;

  constructor(status: number, error: { code: string; message: string; hint: string }) {
    super(error.message);
    this.status = status;
    this.code = error.code;
    this.hint = error.hint;
  }
}

/** The window's event for a request that found nobody signed in. */
export const SIGNED_OUT = "signed-out";

/** A hidden tab draws no frames. */
const LONGEST_FRAME_MS = 100;
let beforeRequest: (() => Promise<unknown>) | undefined;

/** The next requests wait until what made them is painted, and so do not compete with it. */
export function paintBeforeRequests(): void {
  beforeRequest = () => {
    const painted = new Promise((resolve) => {
      requestAnimationFrame(() => setTimeout(resolve));
      setTimeout(resolve, LONGEST_FRAME_MS);
    });
    beforeRequest = () => painted;
    return painted;
  };
}

type Sent = Omit<RequestInit, "headers"> & { headers?: Record<string, string> };

/** Throws a `Refusal` when the server said no. Any other error leaves the outcome unknown. */
async function request(path: string, init: Sent): Promise<Response> {
  await beforeRequest?.();
  const headers = { ...init.headers, "Token-Half": tokenHalf() };
  const response = await fetch(path, { ...init, headers });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event(SIGNED_OUT));
  throw new Refusal(response.status, (await response.json()).error);
}

export const post = (path: string, body: object) =>
  request(path, { method: "POST", body: JSON.stringify(body) });

/** With a token, or with what a passkey signed. */
export async function signIn(proof: string | object): Promise<void> {
  const response = await (typeof proof === "string"
    ? request("/sign-in", { method: "POST", body: proof })
    : post("/sign-in/passkey", proof));
  keepTokenHalf(await response.text());
}

export const signOut = () => request("/sign-out", { method: "POST" }).then(forgetTokenHalf);

/** For what the browser fetches by itself, with no header of ours. */
export function signedInUrl(path: string, query?: Record<string, string>): string {
  return `/api/${path}?${new URLSearchParams({ ...query, "token-half": tokenHalf() })}`;
}

export async function getJson<Result>(path: string, signal?: AbortSignal): Promise<Result> {
  return (await request(`/api/${path}`, { signal })).json();
}

export function read<Name extends OperationName>(
  operation: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): Promise<Output<Name>> {
  const fields = Object.entries<unknown>(input).flatMap(([field, value]) =>
    [value ?? []]
      .flat()
      .map((item) => [field, typeof item === "string" ? item : JSON.stringify(item)]),
  );
  return getJson(`${operation}?${new URLSearchParams(fields)}`, signal);
}

/** Pages write through `useAction`, which knows what to do when no answer comes. */
export async function write<Name extends OperationName>(
  operation: Name,
  body: string,
  requestId: string,
): Promise<Output<Name>> {
  const headers = {
    "Content-Type": "application/json",
    "Idempotency-Key": requestId,
    Prefer: "passkey",
  };
  let response = await request(`/api/${operation}`, { method: "POST", headers, body });
  while (response.status === 202) {
    const [{ options }, { touch }] = await Promise.all([response.json(), import("./passkey.ts")]);
    response = await post(`/api/requests/${requestId}/touch`, { credential: await touch(options) });
  }
  return response.json();
}

export async function readText(ref: string, signal?: AbortSignal): Promise<string> {
  const response = await request(`/api/content/${ref}`, { signal });
  const bytes = new Uint8Array(await response.arrayBuffer());
  // A byte order mark that comes or goes is a change, so it stays in the text.
  return decodeExactly(bytes) ?? withBytesSpelled(bytes);
}

/** With one stand-in for every byte that is not UTF-8, a change from one to another would not show. */
function withBytesSpelled(bytes: Uint8Array): string {
  const units = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return units.replace(/[\x80-\xff]+/g, (run, at: number) => {
    const part = bytes.subarray(at, at + run.length);
    return decodeExactly(part) ?? Array.from(part, (byte) => `\\x${byte.toString(16)}`).join("");
  });
}
