import type { StateVersion } from "../../kinds/records/collections.ts";
import type { ContentRef } from "../../store/ledger/content.ts";
import type { Entries, SectionName } from "./schema.ts";
import { isOffTopic, linesOf, OFF_TOPIC_NOTICE, sections } from "./sections.ts";
import { headed } from "./text.ts";

/** No tokenizer is at hand. English takes about four bytes a token; code, ids and CJK take fewer. */
export const BYTES_PER_TOKEN = 3;

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** Something that a package could tell. */
export interface Offer<Name extends SectionName = SectionName> {
  section: Name;
  entry: Entries[Name];
  /** How well it matches what was asked; 0 where nothing was. */
  relevance: number;
  /** The content that its words were taken from. */
  madeFrom: readonly ContentRef[];
  /** It explains this other offer, and is told only with it. */
  supports?: Offer;
  /** The version of a record or fact, whose evidence is what it rested on. */
  version?: StateVersion;
  /** Which version of it is told. */
  watermarks?: readonly string[];
  /** Its source asks to be checked again before any outside action. */
  needsRefresh?: boolean;
}

export interface Gathered {
  offers: Offer[];
  /** How many there are in all, where more exist than were offered. */
  totals: Partial<Record<SectionName, number>>;
}

export const ALWAYS_RELEVANT = Number.MAX_SAFE_INTEGER;

export function isIn<Name extends SectionName>(section: Name) {
  return (offer: Offer): offer is Offer<Name> => offer.section === section;
}

export function supporting<Name extends SectionName>(
  supports: Offer,
  section: Name,
  entry: Entries[Name],
  madeFrom: readonly ContentRef[],
): Offer<Name> {
  return { section, entry, madeFrom, supports, relevance: supports.relevance / 2 };
}

/** An engine with a server fetches the content that is asked for at once in one round trip. */
const READ_TOGETHER = 16;

/** Makes offers of `items`, best first, until those alone would fill a budget of `tokens`. */
export async function offersWithin<Item>(
  tokens: number,
  items: readonly Item[],
  offersOf: (item: Item) => Offer[] | Promise<Offer[]>,
): Promise<Offer[]> {
  const offers: Offer[] = [];
  let room = tokens;
  for (let from = 0; from < items.length && room >= 0; from += READ_TOGETHER) {
    for (const made of await Promise.all(
      items.slice(from, from + READ_TOGETHER).map(async (item) => offersOf(item)),
    )) {
      if (room < 0) break;
      for (const offer of made) {
        offers.push(offer);
        const cost = estimateTokens(linesOf(offer.section, offer.entry).join("\n"));
        // One so large is likely to be passed over, and must not hide those after it.
        if (cost < tokens / 4) room -= cost;
      }
    }
  }
  return offers;
}

/**
 * Takes whole entries while they fit: the more relevant first, and among equals each section in
 * turn, so that a thousand facts cannot crowd out the one rejection. Each section's offers must
 * come best first.
 */
export function fit(offers: readonly Offer[], bytes: number): Offer[] {
  const taken = new Set<Offer>();
  const [opened, ended] = [new Set<SectionName>(), new Set<SectionName>()];
  let room = bytes;
  for (const offer of inTurn(offers)) {
    const { section, entry, supports } = offer;
    if (supports && !taken.has(supports)) continue;
    const ends = isOffTopic(entry) && !ended.has(section);
    const lines = [...(ends ? [OFF_TOPIC_NOTICE] : []), ...linesOf(section, entry)];
    const added = opened.has(section) ? lines : headed(sections[section].heading, lines);
    const cost = Buffer.byteLength(`\n${added.join("\n")}`);
    if (cost > room) continue;
    room -= cost;
    taken.add(offer);
    opened.add(section);
    if (ends) ended.add(section);
  }
  return [...taken];
}

function inTurn(offers: readonly Offer[]): Offer[] {
  const turns = new Map<Offer, number>();
  const counts = new Map<SectionName, number>();
  for (const offer of offers) {
    const earlier = counts.get(offer.section) ?? 0;
    counts.set(offer.section, earlier + 1);
    const notBefore = offer.supports ? (turns.get(offer.supports) ?? 0) + 1 : 0;
    turns.set(offer, Math.max(earlier / sections[offer.section].share, notBefore));
  }
  const turn = (offer: Offer) => turns.get(offer) ?? 0;
  return offers.toSorted((a, b) => b.relevance - a.relevance || turn(a) - turn(b));
}
