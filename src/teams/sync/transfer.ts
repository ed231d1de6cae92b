import * as z from "zod";
import { inPages } from "../../base/pages.ts";
import { progress } from "../../base/progress.ts";
import { isIntact, type SignedEvent } from "../../store/ledger/event.ts";
import { PAGE_EVENTS } from "../../store/ledger/ledger.ts";
import { erasedHashes, erasure } from "../../store/views/erased.ts";
import type { Call, Workspace } from "../../store/workspace/workspace.ts";
import { noteSending } from "../../upkeep/erasure/exposure.ts";
import { listProblems, unlisted } from "../../upkeep/health/problems.ts";
import { carryContent, contentProblem } from "./carry.ts";
import { check, eventIn, uncheckedFields, unseen, withSignaturesOf } from "./copy.ts";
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
  const total: Tally = { created: 0, existing: 0, conflicts: [], problems: [], unlisted: 0 };
  // Another thread verifies a page's signatures while this one stores the page before it.
  let previous: Checking | undefined;
  async function storePrevious(): Promise<void> {
    if (!previous) return;
    const { cursor, ids } = previous;
    if (ids.size > 0) await copyEvents(call, route, await classify(route, previous), total);
    if (cursor !== undefined && !isWaiting(total)) await route.reached?.(cursor);
    previous = undefined;
  }
  for await (const page of pagesOf(call, route)) {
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

/** A transfer out of this store. It ends with the erasures applied there, and all of it durable. */
export async function send(call: Exchanger, route: Route): Promise<Tally> {
  const { ledger, db } = call.workspace;
  await noteSending(ledger.log);
  const total = await transfer(call, route);
  await route.to.dropContent?.(erasedHashes(await db.refresh()));
  await route.to.publish?.();
  await noteSending(ledger.log);
  return total;
}

/** Tells erased content, as of the head of the log. Most stores have none, and need no lookups. */
export async function erasedNow({ db, ledger }: Workspace): Promise<(hash: string) => boolean> {
  return (await db.refresh()).get("SELECT 1 FROM erased") ? ledger.isErased : () => false;
}

/** An event that waits for its content must be read again next time. */
export function isWaiting({ problems }: Pick<Tally, "problems">): boolean {
  return problems.some(({ code }) => code.startsWith("CONTENT_"));
}

/** What the origin offers, erasures first, in pages that are each stored at once. */
async function* pagesOf(call: Observer, route: Route): AsyncGenerator<Page> {
  const { from, to, cursor, unwanted } = route;
  const { erasures, all } = from.givesErasuresFirst ? {} : await scan(call, route);
  for (const copies of inPages(erasures?.values() ?? [])) yield { copies };
  const copied = progress(call.report, `Copying to ${to.name}`);
  let read = 0;
  for await (const page of all ?? from.read(cursor, unwanted)) {
    const rest = page.copies.filter(({ id }) => !erasures?.has(id) && !unwanted?.has(id));
    while (rest.length > PAGE_EVENTS) yield { copies: rest.splice(0, PAGE_EVENTS) };
    yield { copies: rest, cursor: page.cursor };
    copied((read += page.copies.length), page.total);
  }
}

/**
 * Finds the erasures, and throws for a newer format, before anything is written.
 * `all` has the pages, if they hold so little that they need not be read again.
 */
async function scan({ signal, report }: Observer, { from, cursor, unwanted }: Route) {
  const scanned = progress(report, `Looking through ${from.name}`);
  const [erasures, pages] = [new Map<string, Offer>(), [] as Page[]];
  let read = 0;
  for await (const page of from.read(cursor, unwanted)) {
    signal?.throwIfAborted();
    for (const offer of page.copies)
      if (uncheckedFields(offer, from.name).type === erasure.type) erasures.set(offer.id, offer);
    scanned((read += page.copies.length), page.total);
    if (read <= PAGE_EVENTS) pages.push(page);
  }
  return { erasures, all: read <= PAGE_EVENTS ? pages : undefined };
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

function hashesErasedBy({ type, payload }: SignedEvent): string[] {
  return type === erasure.type ? erasure.payload.parse(payload).hashes : [];
}
