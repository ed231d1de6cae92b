import { isInUse } from "../../kinds/facts/retire.ts";
import { staleFacts } from "../../kinds/facts/stale.ts";
import { addressOf, type StateVersion } from "../../kinds/records/collections.ts";
import { decisionBehind } from "../../kinds/records/journal.ts";
import { readCurrent } from "../../kinds/records/read.ts";
import type { MemoryEntry } from "../../kinds/records/schema/memory.ts";
import { placeOf } from "../../review/lines.ts";
import type { Database, View } from "../../store/views/view.ts";
import { acceptedShelf, provenanceOf, sourceOf } from "./accepted.ts";
import { type Gathered, offersWithin } from "./budget.ts";
import { clipped } from "./quoting.ts";
import { isOpen, pathKeys, type Ranked, rank } from "./rank.ts";
import { type Request, reach } from "./request.ts";
import { ANY_READER } from "./text.ts";

const FACT_TOKENS = 18;
const RETIRED_TOKENS = 200;
const MOST_CITATIONS = 3;

/** Remembered facts and rules. Those that cite no code hold everywhere, so every path gets them. */
export async function gatherFacts(request: Request): Promise<Gathered> {
  const [inUse, retired] = [await gatherInUse(request), await gatherRetired(request)];
  return {
    offers: [...inUse.offers, ...retired.offers],
    totals: { ...inUse.totals, ...retired.totals },
  };
}

async function rankFacts(request: Request, view: View, tokens: number) {
  const { call, persona, topic } = request;
  const db = await call.workspace.db.including(view);
  const readers = [ANY_READER, ...(persona ? [persona.id] : [])];
  const groups = topic.words.length > 0 ? [] : ["foundation", isOpen(topic) ? "all" : "general"];
  const { ranked, total } = rank(db, view, topic, {
    limit: reach(request, tokens),
    anyway: groups.map((group) => readers.map((reader) => `${group}:${reader}`)),
  });
  return { db, readers, ranked, total };
}

const idOf = ({ subject }: Ranked) => addressOf(subject).id;

async function gatherInUse(request: Request): Promise<Gathered> {
  const { workspace } = request.call;
  const view = acceptedShelf(workspace, "memory", (fact) =>
    isInUse(fact) ? describe(fact) : undefined,
  );
  const { db, readers, ranked, total } = await rankFacts(request, view, FACT_TOKENS);
  const stale = await staleFacts(workspace, ranked.map(idOf));
  const offers = await offersWithin(request.budget, ranked, async (found) => {
    const fact = await readCurrent(workspace, "memory", idOf(found));
    if (!fact || !isInUse(fact.value) || !readers.includes(readerOf(fact.value))) return [];
    const { summary, content, layer, status, citations = [], evidence_refs } = fact.value;
    // The summary of a long fact is only its start.
    const isExcerpt = content.startsWith(summary.replace(/…$/, ""));
    const entry = {
      ...provenanceOf(db, fact, evidence_refs),
      summary: clipped(isExcerpt ? content : summary),
      content: isExcerpt ? undefined : clipped(content),
      layer,
      status,
      cites: citations.slice(0, MOST_CITATIONS).map(placeOf),
      stale: stale.get(fact.id)?.reason ?? (status === "stale" ? "marked so" : undefined),
    };
    return [{ section: "memory", entry, relevance: found.relevance, ...sourceOf(fact) }];
  });
  return { offers, totals: { memory: total } };
}

/** A retired fact is told only where a person said why, since that is the lesson. */
async function gatherRetired(request: Request): Promise<Gathered> {
  const { workspace } = request.call;
  const view = acceptedShelf(
    workspace,
    "memory",
    (fact, version, db) => (whyRetired(db, fact, version) ? describe(fact) : undefined),
    "context_retired",
  );
  const { db, readers, ranked, total } = await rankFacts(request, view, RETIRED_TOKENS);
  const offers = await offersWithin(request.budget, ranked, async (found) => {
    const fact = await readCurrent(workspace, "memory", idOf(found));
    const why = fact && whyRetired(db, fact.value, fact.version);
    if (!fact || !why || !readers.includes(readerOf(fact.value))) return [];
    const entry = {
      id: fact.id,
      summary: clipped(fact.value.summary),
      retired_by: why.actor,
      reason: clipped((await workspace.ledger.text(why.body)) ?? why.note ?? ""),
    };
    const madeFrom = [fact.body, why.body ?? []].flat();
    return [{ section: "retired", entry, relevance: found.relevance, madeFrom }];
  });
  return { offers, totals: { retired: total } };
}

function whyRetired(db: Database, { status, review_notes }: MemoryEntry, version: StateVersion) {
  if (status !== "rejected") return undefined;
  const decision = decisionBehind(db, version);
  const [body, note] = [decision?.payload.body, decision ? undefined : review_notes?.at(-1)];
  return body || note ? { actor: (decision ?? version).actor, body, note } : undefined;
}

function describe(fact: MemoryEntry) {
  const paths = (fact.citations ?? []).map(({ path }) => path);
  const groups = ["all"];
  if (paths.length === 0) groups.push("general");
  if (paths.length === 0 && fact.layer === "foundation") groups.push("foundation");
  return {
    words: [fact.summary, fact.content, paths],
    keys: [...pathKeys(paths), ...groups.map((group) => `${group}:${readerOf(fact)}`)],
  };
}

/** What a persona keeps private is told to it alone. */
function readerOf({ agent_ref, promotion_status }: MemoryEntry): string {
  const isShared = promotion_status !== "private" || !agent_ref.startsWith("persona.");
  return isShared ? ANY_READER : agent_ref;
}
