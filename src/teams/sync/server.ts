import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { fail, unless } from "../../base/errors.ts";
import { fetchOutside, isSecureUrl, whyUnanswered } from "../../base/fetch.ts";
import { formats, newerFormat } from "../../base/formats.ts";
import { ID_PATTERN } from "../../base/ids.ts";
import { jsonIn } from "../../base/json.ts";
import { byWeight, inPages, PAGE_ITEMS } from "../../base/pages.ts";
import type { Content } from "../../store/log/port.ts";
import type { Operation } from "../../store/workspace/workspace.ts";
import { copyOf } from "./copy.ts";
import type { Findings, Replica } from "./replica.ts";
import * as routes from "./server-operations.ts";

const PIECE_BYTES = 4 * 1024 * 1024;
const WAITS = 20;
const LONGEST_WAIT_SECONDS = 60;
const IF_GIT = "If it is a git repository, put `git+` before its address.";

const refusal = z.object({
  error: z.object({ code: z.string().regex(/^[A-Z_]+$/), message: z.string(), hint: z.string() }),
});

/** A Countersign server as a replica. */
export async function openServer(
  address: string,
  token: string | undefined,
  signal?: AbortSignal,
): Promise<Replica> {
  const usable = requireToken(address, token);
  // A mistyped address, such as a git host's, must not be sent the token.
  await unless(["UNAUTHENTICATED"], clientOf(address, undefined, signal)(routes.hello, {}));
  const ask = clientOf(address, usable, signal);
  const { version } = await ask(routes.hello, {});
  if (version > formats.bundle.current) throw newerFormat("bundle", version, address);
  return {
    name: address,
    knows: async (cursor) => (await ask(routes.hello, { cursor })).knows,
    async *read(cursor) {
      for (let isFull = true; isFull; ) {
        const page = await ask(routes.readEvents, { cursor });
        yield page;
        isFull = page.copies.length >= PAGE_ITEMS && page.cursor !== cursor;
        cursor = page.cursor;
      }
    },
    async *contents(all) {
      for (let hashes of inPages(all, routes.HASHES_IN_URL)) {
        while (hashes.length > 0) {
          const { contents, rest } = await ask(routes.readContents, { hashes });
          for (const { hash, base64 } of contents)
            yield { hash, bytes: Buffer.from(base64, "base64") };
          hashes = rest.length < hashes.length ? rest : [];
        }
      }
    },
    find: async (ids) =>
      (await ask(routes.findEvents, { ids: ids.filter((id) => ID_PATTERN.test(id)) })).copies,
    lacks: async (hashes) => (await ask(routes.lacksContent, { hashes: [...hashes] })).hashes,
    async putContent(contents) {
      for await (const pieces of byWeight(piecesOf(contents), ({ base64 }) => base64.length)) {
        await ask(routes.putContent, { pieces });
      }
    },
    async putEvents(events) {
      const found: Findings = { conflicts: [], problems: [] };
      for await (const copies of byWeight(events.map(copyOf), ({ text }) => text.length)) {
        const { conflicts, problems } = await ask(routes.putEvents, { copies });
        found.conflicts.push(...conflicts);
        found.problems.push(...problems);
      }
      return found;
    },
  };
}

function* piecesOf(contents: readonly Content[]): Generator<routes.Piece> {
  for (const { hash, bytes } of contents) {
    for (let offset = 0; offset === 0 || offset < bytes.length; offset += PIECE_BYTES) {
      const base64 = Buffer.from(bytes.subarray(offset, offset + PIECE_BYTES)).toString("base64");
      yield { hash, size: bytes.length, offset, base64 };
    }
  }
}

function requireToken(address: string, token = ""): string {
  if (!isSecureUrl(new URL(address))) {
    fail(
      "INVALID_INPUT",
      `${address} is not encrypted, so others could read the token and the ledger.`,
      `Use the server's https:// address. ${IF_GIT}`,
    );
  }
  // Checked here, because the error for a malformed header would quote it.
  if (/^[!-~]+$/.test(token.trim())) return token.trim();
  return fail(
    "TOKEN_MISSING",
    `There is no usable token for ${address}.`,
    `Set COUNTERSIGN_TOKEN, or keep one with \`countersign remote add <name> <address> --token-stdin\`. ${IF_GIT}`,
  );
}

function clientOf(address: string, token: string | undefined, signal?: AbortSignal) {
  const signedIn = token === undefined ? undefined : { authorization: `Bearer ${token}` };
  const send = ({ name, access }: Operation, input: Record<string, unknown>) => {
    const url = new URL(`${address}/api/${name}`);
    const common = { signal, redirect: "error" } as const;
    if (access !== "read") {
      const headers = {
        ...signedIn,
        "content-type": "application/json",
        "idempotency-key": randomUUID(),
      };
      return fetchOutside(url, { ...common, method: "POST", headers, body: JSON.stringify(input) });
    }
    for (const [field, given] of Object.entries(input)) {
      for (const value of [given].flat()) {
        if (typeof value === "string") url.searchParams.append(field, value);
      }
    }
    return fetchOutside(url, { ...common, headers: signedIn });
  };
  const unreachable = (error: unknown) =>
    fail(
      "REMOTE_UNAVAILABLE",
      `${address} gave no answer: ${whyUnanswered(error)}`,
      "Check the address and the network, then sync again: it goes on from there.",
    );

  return async <Input extends z.ZodObject, Output extends z.ZodType>(
    operation: Operation<string, Input, Output>,
    input: z.input<Input>,
  ): Promise<z.output<Output>> => {
    for (let waits = 0; ; waits++) {
      const response = await send(operation, input).catch(unreachable);
      const json = jsonIn(await response.text().catch(unreachable));
      if (response.status !== 429 || waits === WAITS) {
        const answer = response.ok && operation.output.safeParse(json);
        return answer && answer.success ? answer.data : refuse(address, response, json);
      }
      const seconds = Number(response.headers.get("retry-after")) || 1;
      await sleep(Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000, undefined, { signal });
    }
  };
}

function refuse(address: string, { status }: Response, json: unknown): never {
  const { error } =
    refusal.safeParse(json).data ??
    fail(
      "REMOTE_UNAVAILABLE",
      `${address} did not answer as a Countersign server does (HTTP ${status}).`,
      `Check the address, and that any proxy passes bodies of 32 MB. ${IF_GIT}`,
    );
  const hints: Record<number, string> = {
    401: "Check COUNTERSIGN_TOKEN or the remote's own token; it may have expired or been revoked.",
    403: "With a token that may only read, use `countersign sync --pull`.",
  };
  const code = error.code as Uppercase<string>;
  return fail(code, `${address} refused: ${error.message}`, hints[status] ?? error.hint);
}
