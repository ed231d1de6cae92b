import { isExcerpted, whyRetired } from "../../kinds/facts/indexer.ts";
import { isInUse } from "../../kinds/facts/retire.ts";
import { headingOf, patternsOf } from "../../kinds/facts/rules/origins.ts";
import { staleFacts } from "../../kinds/facts/stale.ts";
import { addressOf } from "../../kinds/records/collections.ts";
import { readCurrent } from "../../kinds/records/read.ts";
import { privateTo } from "../../kinds/records/schema/memory.ts";
import { placeOf } from "../../review/lines.ts";
import { provenanceOf, sourceOf } from "./accepted.ts";
import { type Gathered, offersWithin } from "./budget.ts";
import { clipped } from "./quoting.ts";
import type { Ranked, Ranking } from "./rank.ts";
import type { Request } from "./request.ts";

const MOST_CITATIONS = 3;

/** Remembered facts and rules. */
export async function gatherFacts(request: Request, { ranked, total }: Ranking): Promise<Gathered> {
  const { workspace } = request.call;
  const stale = await staleFacts(workspace, ranked.map(idOf));
  let loaded = 0;
  const offers = await offersWithin(request.budget, ranked, async (found) => {
    const fact = await readFor(request, found);
    if (!fact || !isInUse(fact.value)) return [];
    // Its file does not say that it is stale.
    if (!stale.has(fact.id) && request.loaded.states(fact.value)) {
      loaded++;
      return [];
    }
    const patterns = patternsOf(fact.value);
    const { summary, content, layer, status, citations = [], evidence_refs } = fact.value;
    const isExcerpt = isExcerpted(fact.value);
    const entry = {
      ...provenanceOf(workspace.db, fact, evidence_refs),
      summary: clipped(isExcerpt ? content : summary),
      content: isExcerpt ? undefined : clipped(content),
      heading: headingOf(fact.value),
      patterns: patterns.length > 0 ? patterns : undefined,
      layer,
      status,
      cites: citations.slice(0, MOST_CITATIONS).map(placeOf),
      stale: stale.get(fact.id)?.reason ?? (status === "stale" ? "marked so" : undefined),
      off_topic: found.off_topic,
    };
    return [{ section: "memory", entry, relevance: found.relevance, ...sourceOf(fact) }];
  });
  return { offers, totals: { memory: total - loaded } };
}

export async function gatherRetired(request: Request, ranking: Ranking): Promise<Gathered> {
  const { db, ledger } = request.call.workspace;
  const offers = await offersWithin(request.budget, ranking.ranked, async (found) => {
    const fact = await readFor(request, found);
    const why = fact && whyRetired(db, fact);
    if (!fact || !why) return [];
    const entry = {
      id: fact.id,
      summary: clipped(fact.value.summary),
      retired_by: why.actor,
      reason: clipped((await ledger.text(why.body)) ?? why.note ?? ""),
      off_topic: found.off_topic,
    };
    const madeFrom = [fact.body, why.body ?? []].flat();
    return [{ section: "retired", entry, relevance: found.relevance, madeFrom }];
  });
  return { offers, totals: { retired: ranking.total } };
}

const idOf = ({ subject }: Ranked) => addressOf(subject).id;

async function readFor({ call, persona }: Request, found: Ranked) {
  const fact = await readCurrent(call.workspace, "memory", idOf(found));
  return fact && [undefined, persona?.id].includes(privateTo(fact.value)) ? fact : undefined;
}
