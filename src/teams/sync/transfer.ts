import * as z from "zod";
import { sha256 } from "../../base/hash.ts";
import { shortId } from "../../base/ids.ts";
import { requireJson } from "../../base/json.ts";
import { byWeight, inPages } from "../../base/pages.ts";
import { progress } from "../../base/progress.ts";
import { type ContentRef, hashOf, isTreeRef, refsOf } from "../../store/ledger/content.ts";
import { isIntact, type SignedEvent } from "../../store/ledger/event.ts";
import { PAGE_EVENTS } from "../../store/ledger/ledger.ts";
import type { Content } from "../../store/log/port.ts";
import { erasure } from "../../store/views/erased.ts";
import type { Call, Workspace } from "../../store/workspace/workspace.ts";
import { listProblems, unlisted } from "../../upkeep/health/problems.ts";
import { check, eventIn, problemWith, uncheckedFields, unseen, withSignaturesOf } from "./copy.ts";
import {
  findings,
  type Ids,
  type Observer,
  type Offer,
  type Origin,
  type Page,
  type Problem,
  type Replica,
} from "./replica.ts";

export const tally = findings.extend({
  created: z.int().describe("Events that were new where they went"),
  existing: z.int().describe("Events that were there already"),
  unlisted,
});
export type Tally = z.output<typeof tally>;

/** The store whose event types and erasures apply, and whoever is watching. */
export type Exchanger = Pick<Call, "workspace"> & Observer;

export interface Route {
  from: Origin;
  to: Replica;
  cursor?: string;
  /** Ids that need no look, since the origin has only just been given them. */
  unwanted?: Ids;
  /** Signatures then go unverified with a new event, since whoever imports it verifies them. */
  isExport?: true;
  /** Told of each cursor up to which nothing is left to bring. */
  reached?(cursor: string): unknown;
  /** Told of each copy that is no valid event. */
  refused?(offer: Offer, problem: Problem): unknown;
}

/**
 * Brings a replica what it lacks of an origin: erasures, then a page at a time content and its
 * events. It can be cut off anywhere and run again.
 */
export async function transfer(call: Exchanger, route: Route): Promise<Tally> {
  const { from, to, unwanted } = route;
  const total: Tally = { created: 0, existing: 0, conflicts: [], problems: [], unlisted: 0 };
  const erasures = from.givesErasuresFirst ? new Map<string, Offer>() : await scan(call, route);
  const copied = progress(call.report ?? (() => {}), `Copying to ${to.name}`);

  async function* pages(): AsyncGenerator<Page> {
    for (const copies of inPages(erasures.values())) yield { copies };
    let read = 0;
    for await (const page of from.read(route.cursor, unwanted)) {
      const rest = page.copies.filter(({ id }) => !erasures.has(id) && !unwanted?.has(id));
      const parts = rest.length > 0 ? [...inPages(rest, PAGE_EVENTS)] : [[]];
      for (const copies of parts)
        yield { copies, cursor: copies === parts.at(-1) ? page.cursor : undefined };
      copied((read += page.copies.length), page.total);
    }
  }

  // Another thread verifies a page's signatures while this one stores the page before it.
  let previous: Checking | undefined;
  async function storePrevious(): Promise<void> {
    if (!previous) return;
    const { cursor, ids } = previous;
    if (ids.size > 0) await copyEvents(call, route, await classify(route, previous), total);
    if (cursor !== undefined && !isWaiting(total)) await route.reached?.(cursor);
    previous = undefined;
  }
  for await (const page of pages()) {
    call.signal?.throwIfAborted();
    // What the destination holds of an event must be asked after its earlier copy is there.
    if (page.copies.some(({ id }) => previous?.ids.has(id))) await storePrevious();
    const checking = await startChecking(call, route, page);
    await storePrevious();
    previous = checking;
  }
  await storePrevious();
  return total;
}

/** Tells erased content, as of the head of the log. Most stores have none, and need no lookups. */
export async function erasedNow({ db, ledger }: Workspace): Promise<(hash: string) => boolean> {
  return (await db.refresh()).get("SELECT 1 FROM erased") ? ledger.isErased : () => false;
}

/** An event that waits for its content must be read again next time. */
export function isWaiting({ problems }: Tally): boolean {
  return problems.some(({ code }) => code.startsWith("CONTENT_"));
}

/** Finds the erasures, and throws for a newer format, before anything is written. */
async function scan({ signal, report = () => {} }: Observer, { from, cursor, unwanted }: Route) {
  const scanned = progress(report, `Looking through ${from.name}`);
  const erasures = new Map<string, Offer>();
  let read = 0;
  for await (const { copies, total } of from.read(cursor, unwanted)) {
    signal?.throwIfAborted();
    for (const copy of copies) {
      if (uncheckedFields(copy, from.name).type === erasure.type) erasures.set(copy.id, copy);
    }
    scanned((read += copies.length), total);
  }
  return erasures;
}

async function copyEvents(
  { workspace }: Exchanger,
  { from, to }: Route,
  { fresh, held, signed, problems }: Awaited<ReturnType<typeof classify>>,
  total: Tally,
) {
  const { db } = workspace;
  const isErasedHere = await erasedNow(workspace);
  const arriving = new Set(fresh.flatMap(hashesErasedBy));
  const isErased = (hash: string) => arriving.has(hash) || isErasedHere(hash);
  // An erasure that does not count here removes nothing, yet it explains what the origin lacks.
  const isExplained = (hash: string) =>
    arriving.has(hash) || db.get("SELECT 1 FROM erased WHERE hash = ?", hash) !== undefined;
  // Events that are there get back what they lost, but never what someone took from them.
  await carryContent(from, to, held, isExplained);
  const carried = await carryContent(from, to, fresh, isErased);
  for (const hash of carried.faults.keys()) if (isExplained(hash)) carried.faults.delete(hash);

  const waiting = fresh.flatMap((event) => contentProblem(event, carried) ?? []);
  problems.push(...waiting);
  // A second copy of an event that waits must wait too.
  const isReady = ({ id }: SignedEvent) => !waiting.some(({ eventId }) => eventId === id);
  const ready = fresh.filter(isReady);
  const events = [...ready, ...signed.filter(isReady)];
  const found = events.length > 0 ? await to.putEvents(events, from.name) : {};
  total.created += ready.length - (found.problems?.length ?? 0);
  total.existing += held.length;
  total.conflicts.push(...(found.conflicts ?? []));
  listProblems(total, [...problems, ...(found.problems ?? [])]);
}

type Checking = Awaited<ReturnType<typeof startChecking>>;

async function startChecking({ workspace }: Exchanger, route: Route, { copies, cursor }: Page) {
  const { from, to, isExport } = route;
  const ids = new Set(copies.map(({ id }) => id));
  /** What the destination holds of these events. */
  const there = new Map<string, SignedEvent>();
  for (const held of ids.size > 0 ? await to.find([...ids]) : []) {
    const event = eventIn(held, to.name);
    if (event?.id === held.id && isIntact(event)) there.set(held.id, event);
  }
  const checks = check(copies, from.name, await workspace.catalogue(), (event) => {
    const known = there.get(event.id);
    if (known) return unseen(event, known);
    return isExport ? [] : event.signatures;
  });
  // Its failure is thrown where it is awaited, which may be much later.
  checks.catch(() => {});
  return { ids, cursor, there, checks };
}

async function classify(route: Route, { there, checks }: Checking) {
  const [fresh, held, signed]: [SignedEvent[], SignedEvent[], SignedEvent[]] = [[], [], []];
  const problems: Problem[] = [];
  for (const { offer, checked } of await checks) {
    const known = there.get(offer.id);
    if ("code" in checked) {
      problems.push(checked);
      await route.refused?.(offer, checked);
    } else if (known) {
      held.push(known);
      const more = withSignaturesOf(checked, known);
      if (more) signed.push(more);
      there.set(offer.id, more ?? known);
    } else {
      fresh.push(checked);
      there.set(offer.id, checked);
    }
  }
  return { fresh, held, signed, problems };
}

function hashesErasedBy({ type, payload }: Pick<SignedEvent, "type" | "payload">): string[] {
  return type === erasure.type ? erasure.payload.parse(payload).hashes : [];
}

type State = "missing" | "corrupt";

export interface Carried {
  /** What the destination still lacks, by hash. */
  faults: Map<string, State>;
  children: Map<string, ContentRef[]>;
}

/** Gives a replica the content that it lacks for some events, a level of their trees at a time. */
export async function carryContent(
  from: Pick<Origin, "contents">,
  to: Replica,
  events: readonly Pick<SignedEvent, "payload">[],
  isLeftOut: (hash: string) => boolean,
): Promise<Carried> {
  const carried: Carried = { faults: new Map(), children: new Map() };
  const seen = new Set<ContentRef>();
  const isNew = (ref: ContentRef) => !seen.has(ref) && seen.add(ref) && !isLeftOut(hashOf(ref));
  let level = events.flatMap(({ payload }) => refsOf(payload)).filter(isNew);
  while (level.length > 0) {
    for (const refs of inPages(level)) {
      const lacking = fetchLacking(from, to, refs, carried);
      for await (const some of byWeight(lacking, ({ bytes }) => bytes.length)) {
        await to.putContent(some);
      }
    }
    const trees = level.filter(isTreeRef);
    level = trees.flatMap((ref) => carried.children.get(hashOf(ref)) ?? []).filter(isNew);
  }
  return carried;
}

/** Why an event has to wait, if some of its content did not get there. */
function contentProblem({ id, payload }: SignedEvent, { faults, children }: Carried) {
  if (faults.size === 0) return undefined;
  const hashes = new Set(refsOf(payload).map(hashOf));
  for (const hash of hashes) {
    const state = faults.get(hash);
    const code = state === "corrupt" ? "CONTENT_CORRUPT" : "CONTENT_MISSING";
    if (state) return problemWith(id, code, `names content ${shortId(hash)}, which is ${state}`);
    for (const child of children.get(hash) ?? []) hashes.add(hashOf(child));
  }
  return undefined;
}

async function* fetchLacking(
  from: Pick<Origin, "contents">,
  to: Replica,
  refs: readonly ContentRef[],
  { faults, children }: Carried,
): AsyncGenerator<Content> {
  const lacking = new Set(await to.lacks(refs.map(hashOf)));
  const trees = new Set(refs.filter(isTreeRef).map(hashOf));
  for (const hash of lacking) faults.set(hash, "missing");
  for await (const { hash, bytes } of from.contents([...new Set([...lacking, ...trees])])) {
    const named = sha256(bytes) === hash && (trees.has(hash) ? refsInTree(bytes) : []);
    if (named && named.length > 0) children.set(hash, named);
    if (!lacking.has(hash)) continue;
    if (named) {
      faults.delete(hash);
      yield { hash, bytes };
    } else faults.set(hash, "corrupt");
  }
}

function refsInTree(bytes: Uint8Array): ContentRef[] | undefined {
  try {
    const node: unknown = JSON.parse(Buffer.from(bytes).toString());
    requireJson(node);
    return refsOf(node);
  } catch {
    return undefined;
  }
}
