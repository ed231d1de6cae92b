import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { formats } from "../../base/formats.ts";
import { sha256 } from "../../base/hash.ts";
import { PAGE_ITEMS } from "../../base/pages.ts";
import { eventId } from "../../store/ledger/event.ts";
import type { Content } from "../../store/log/port.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Call } from "../../store/workspace/workspace.ts";
import { requireNoSecrets } from "../../trust/secrets/guard.ts";
import { copyOf } from "./copy.ts";
import { CONTENT_BYTES } from "./pack-series.ts";
import { receive, storeReplica } from "./receive.ts";
import { copy, findings } from "./replica.ts";

/** A server's side of sync: the methods of a replica, as operations on its store. */

/** So many hashes fit in a URL that proxies accept. */
export const HASHES_IN_URL = 100;
const ANSWER_BYTES = 8 * 1024 * 1024;
const UPLOADS_AT_ONCE = 8;

const hashes = z.array(eventId).max(PAGE_ITEMS);
const replicaOf = ({ workspace }: Call) => storeReplica(workspace, "this server");

export const hello = defineOperation({
  name: "exchange.hello",
  summary: "Give the format that this store syncs in, and say whether it knows a cursor",
  access: "read",
  input: z.object({ cursor: z.string().optional() }),
  output: z.object({ version: z.int(), knows: z.boolean() }),
  run: async (call, { cursor }) => ({
    version: formats.bundle.current,
    knows: cursor !== undefined && (await replicaOf(call).knows(cursor)),
  }),
});

export const readEvents = defineOperation({
  name: "exchange.read",
  summary: "Give another replica the next page of events",
  access: "read",
  redactsItself: true,
  input: z.object({ cursor: z.string().optional() }),
  output: z.object({ copies: z.array(copy), cursor: z.string().optional() }),
  async run(call, { cursor }) {
    for await (const page of replicaOf(call).read(cursor))
      return { ...page, copies: page.copies.map(copyOf) };
    return { copies: [], cursor };
  },
});

export const readContents = defineOperation({
  name: "exchange.contents",
  summary: "Give another replica content as it is stored, unless it is erased",
  access: "read",
  redactsItself: true,
  input: z.object({ hashes: z.array(eventId).max(HASHES_IN_URL) }),
  output: z.object({
    contents: z.array(z.object({ hash: eventId, base64: z.string() })),
    rest: z.array(eventId).describe("Left for another request"),
  }),
  async run(call, input) {
    if (!isPerson(call.actor))
      await requireNoSecrets(call.workspace, "A sync with an agent's token", "store");
    const contents: { hash: string; base64: string }[] = [];
    let weight = 0;
    for await (const { hash, bytes } of replicaOf(call).contents(input.hashes)) {
      contents.push({ hash, base64: Buffer.from(bytes).toString("base64") });
      weight += bytes.length;
      const rest = input.hashes.slice(input.hashes.indexOf(hash) + 1);
      if (weight > ANSWER_BYTES) return { contents, rest };
    }
    return { contents, rest: [] };
  },
});

// The next two change nothing, but only a writer needs them, and their lists are too long for a URL.

export const findEvents = defineOperation({
  name: "exchange.find",
  summary: "Give those of the events that this store holds",
  access: "write",
  redactsItself: true,
  input: z.object({ ids: hashes }),
  output: z.object({ copies: z.array(copy) }),
  run: async (call, { ids }) => ({ copies: (await replicaOf(call).find(ids)).map(copyOf) }),
});

export const lacksContent = defineOperation({
  name: "exchange.lacks",
  summary: "Say which content this store lacks and would take",
  access: "write",
  input: z.object({ hashes }),
  output: z.object({ hashes }),
  run: async (call, input) => ({ hashes: await replicaOf(call).lacks(input.hashes) }),
});

const piece = z.object({
  hash: eventId,
  size: z.int().min(0).max(CONTENT_BYTES).describe("Of the whole content"),
  offset: z.int().min(0),
  base64: z.string(),
});
export type Piece = z.output<typeof piece>;

export const putContent = defineOperation({
  name: "exchange.put-content",
  summary: "Take content from another replica, a large one in consecutive pieces",
  access: "write",
  input: z.object({ pieces: z.array(piece).max(PAGE_ITEMS) }),
  output: z.object({ stored: z.int() }),
  async run(call, { pieces }) {
    const contents = pieces.flatMap((each) => assemble(call.actor, each) ?? []);
    await replicaOf(call).putContent(contents);
    return { stored: contents.length };
  },
});

export const putEvents = defineOperation({
  name: "exchange.put-events",
  summary: "Verify events from another replica and take them in, after their content",
  access: "write",
  input: z.object({ copies: z.array(copy) }),
  output: findings,
  async run(call, { copies }) {
    const origin = { ...replicaOf(call), name: call.actor, read: () => [{ copies }] };
    const { conflicts, problems } = await receive(call, origin);
    return { conflicts, problems };
  },
});

/** Unfinished content stays in memory, where no erasure has to look for it. */
const uploads = new Map<string, Buffer>();

function assemble(actor: string, { hash, size, offset, base64 }: Piece): Content | undefined {
  const name = `${hash} ${actor}`;
  const before = offset === 0 ? Buffer.alloc(0) : uploads.get(name);
  if (before?.length !== offset) {
    fail("UPLOAD_INTERRUPTED", "The server lost the start of some content.", "Sync again.");
  }
  uploads.delete(name);
  const bytes = Buffer.concat([before, Buffer.from(base64, "base64")]);
  if (bytes.length < size) {
    uploads.set(name, bytes);
    for (const stale of [...uploads.keys()].slice(0, -UPLOADS_AT_ONCE)) uploads.delete(stale);
    return undefined;
  }
  if (bytes.length === size && sha256(bytes) === hash) return { hash, bytes };
  return fail("INVALID_INPUT", "Some content does not match its hash.", "Sync again.");
}
