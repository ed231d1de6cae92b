import { randomUUID } from "node:crypto";
import * as z from "zod";
import { unless } from "../../base/errors.ts";
import { ID_PATTERN } from "../../base/ids.ts";
import { jsonIn } from "../../base/json.ts";
import { inPages, PAGE_ITEMS } from "../../base/pages.ts";
import { fromEntry, isReadable, type SignedEvent, toEntry } from "../../store/ledger/event.ts";
import type { Batch, Content, Log, StoredEntry } from "../../store/log/port.ts";
import { tagsOf } from "../../store/workspace/feature.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { eventIn, withSignaturesOf } from "./copy.ts";
import { arrivalStamp, type Offer, type Replica } from "./replica.ts";

/** Few, since each may be a large file. */
const CONTENTS_AT_ONCE = 16;

/** A log, and the event types that say how what arrives in it is tagged. */
type TypedLog = { log: Log } & Pick<Workspace, "catalogue">;

/** Any engine's log as a replica. Reading passes over the entries for which `skips` holds. */
export function logReplica(
  store: TypedLog,
  name: string,
  skips: (entry: StoredEntry) => boolean = () => false,
): Replica {
  const { log } = store;
  return {
    name,
    knows: (cursor) => knowsCursor(log, cursor),
    async *read(cursor) {
      let { last, heard } = await resume(log, cursor);
      const total = (await log.head()) - (last?.position ?? 0);
      let entries: StoredEntry[];
      do {
        entries = await log.read(last?.position ?? 0, PAGE_ITEMS);
        last = entries.at(-1) ?? last;
        const copies = entries.filter((entry) => !skips(entry)).map(offerOf);
        yield { copies, cursor: cursorAt(last, heard), total };
      } while (entries.length === PAGE_ITEMS);
    },
    find: async (ids) => (await entriesOf(log, ids)).map(offerOf),
    contents: (hashes) => contentsIn(log, hashes),
    async lacks(hashes) {
      const lacking = new Set(hashes);
      for await (const { hash } of contentsIn(log, hashes)) lacking.delete(hash);
      return [...lacking];
    },
    putContent: (contents) => log.putContent(contents),
    putEvents: (events, from) => putArrivals(store, events, from),
  };
}

/** `hadSome` says that events which were there already may have gained signatures. */
export async function putArrivals(store: TypedLog, events: readonly SignedEvent[], from: string) {
  const { conflicts, repeated } = await appendArrivals(store, events, from);
  // A log adds signatures only to an identical body, and another copy may have been stored first.
  const reencoded = await withMissingSignatures(store.log, from, repeated);
  if (reencoded.length > 0) await appendArrivals(store, reencoded, from);
  return { conflicts, hadSome: repeated.length > 0 };
}

async function appendArrivals(
  { log, catalogue }: TypedLog,
  events: readonly SignedEvent[],
  from: string,
) {
  const types = (await catalogue()).events;
  const stamp = { arrival: arrivalStamp(from) };
  const entries = events.map((event) =>
    Object.assign(toEntry(event, tagsOf(event, types), event.signatures), stamp),
  );
  const ids = events.map(({ id }) => id);
  const stored = await entriesOf(log, ids);
  const earliest = Math.min(...stored.map(({ position }) => position));
  const cursor = stored.length > 0 ? await rewindTo(log, earliest) : undefined;
  // Conflicts are rare, so they are looked for only once the log has refused one.
  const plain = await unless(["KEY_CONFLICT"], log.append({ entries, cursor }));
  const appended = plain ?? (await log.append({ entries, cursor, keepConflicts: true }));

  const candidates = plain ? [] : entries.filter((_, index) => appended[index]?.created);
  const conflicts = candidates.map(async ({ id, key }) => {
    const first = await log.findByKey(key);
    return first && first.id !== id ? [{ eventId: id, with: first.id }] : [];
  });
  const repeated = events.filter((_, index) => !appended[index]?.created);
  return { conflicts: (await Promise.all(conflicts)).flat(), repeated };
}

/** The stored copies that lack some of these events' signatures, with those added. */
async function withMissingSignatures(log: Log, name: string, events: readonly SignedEvent[]) {
  const lookups = events.map(async (event) => {
    const entry = await log.findById(event.id);
    const held = entry && eventIn(offerOf(entry), name);
    return (held && withSignaturesOf(event, held)) ?? [];
  });
  return (await Promise.all(lookups)).flat();
}

// Lookups start together, since an engine across a network makes one query of them.

async function entriesOf(log: Log, ids: readonly string[]): Promise<StoredEntry[]> {
  const lookups = ids.filter((id) => ID_PATTERN.test(id)).map((id) => log.findById(id));
  return (await Promise.all(lookups)).filter((entry) => entry !== undefined);
}

async function* contentsIn(log: Log, hashes: readonly string[]): AsyncGenerator<Content> {
  for (const some of inPages(hashes, CONTENTS_AT_ONCE)) {
    const lookups = some.map(async (hash) => ({ hash, bytes: await log.getContent(hash) }));
    for (const { hash, bytes } of await Promise.all(lookups)) if (bytes) yield { hash, bytes };
  }
}

function offerOf(entry: StoredEntry): Offer {
  const record = fromEntry(entry);
  return isReadable(record) ? record : { id: entry.id, text: entry.body };
}

/**
 * A place in a log. It names the entry there, so that a log which was replaced or restored does not
 * know it, and the last rewind that its reader has heard of.
 */
const logCursor = z.object({ position: z.int().min(0), entry: z.string(), heard: z.string() });

/** Readers have passed an entry when it gains a signature. A rewind makes them read it again. */
const rewinds = z.array(z.object({ name: z.string(), position: z.int() }));
const REWINDS = "exchange rewinds";
const KEPT_REWINDS = 100;

function cursorAt(last: StoredEntry | undefined, heard: string): string {
  return JSON.stringify({ position: last?.position ?? 0, entry: markOf(last), heard });
}

async function knowsCursor(log: Log, cursor: string): Promise<boolean> {
  const at = logCursor.safeParse(jsonIn(cursor)).data;
  return at !== undefined && markOf(await entryAt(log, at.position)) === at.entry;
}

/** The last entry that the cursor's reader need not read again, and the rewind that it then knows. */
async function resume(log: Log, cursor: string | undefined) {
  const all = await rewindsOf(log);
  const heard = all.at(-1)?.name ?? "";
  if (cursor === undefined || !(await knowsCursor(log, cursor))) return { last: undefined, heard };
  const at = logCursor.parse(JSON.parse(cursor));
  const index = all.findIndex(({ name }) => name === at.heard);
  if (index < 0 && all.length === KEPT_REWINDS) return { last: undefined, heard };
  const unheard = all.slice(index + 1).map(({ position }) => position - 1);
  return { last: await entryAt(log, Math.min(at.position, ...unheard)), heard };
}

async function rewindTo(log: Log, position: number): Promise<Batch["cursor"]> {
  const all = [...(await rewindsOf(log)), { name: randomUUID(), position }];
  return { name: REWINDS, value: JSON.stringify(all.slice(-KEPT_REWINDS)) };
}

async function rewindsOf(log: Log) {
  return rewinds.parse(JSON.parse((await log.getCursor(REWINDS)) ?? "[]"));
}

async function entryAt(log: Log, position: number): Promise<StoredEntry | undefined> {
  return position > 0 ? (await log.read(position - 1, 1))[0] : undefined;
}

function markOf(entry: StoredEntry | undefined): string {
  return entry ? `${entry.id} ${entry.recordedAt}` : "";
}
