import { fail } from "../../base/errors.ts";
import { RETIRED } from "../../kinds/facts/indexer.ts";
import { FACTS } from "../../review/related.ts";
import type { ContentRef } from "../../store/ledger/content.ts";
import { countOf } from "../../store/views/events.ts";
import { updateIndex } from "../../store/workspace/memory-index.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { BYTES_PER_TOKEN, estimateTokens, fit, type Gathered, isIn, type Offer } from "./budget.ts";
import { gatherChanges } from "./changes.ts";
import { gatherDocuments } from "./documents.ts";
import { gatherDuties } from "./duties.ts";
import { gatherEvidence } from "./evidence.ts";
import { gatherFacts, gatherRetired } from "./facts.ts";
import { caveatOn, freshnessOfSources } from "./freshness.ts";
import { gatherJudgments } from "./judgments.ts";
import { type Frame, layOut } from "./layout.ts";
import { clipped } from "./quoting.ts";
import { rankEntries } from "./rank.ts";
import { gatherRecords } from "./records.ts";
import { isOpen, type Request } from "./request.ts";
import type { ContextPackage, SectionName, SourceFreshness } from "./schema.ts";
import { sectionNames, sections } from "./sections.ts";
import { ANY_READER, packageText } from "./text.ts";

const VALID_MS = 24 * 60 * 60 * 1000;
const LINE_CHARACTERS = 240;
const MOST_COUNTED = 100;
const NOT_INDEXED = "The newest entries are not indexed yet. Ask again.";

/** As long as the short form of a real id, so that the budget holds once a package has one. */
const UNRECORDED = "unrecorded";

export interface Composed {
  package: ContextPackage;
  madeFrom: ContentRef[];
}

/** Works out what a reader is told. It stores nothing. */
export async function compose(request: Request): Promise<Composed> {
  const isIndexed = await updateIndex(request.call.workspace);
  const { offers, totals } = await gather(request);
  const undecided = countUndecided(request);
  const sources = await freshnessOfSources(request.call.workspace, request.now);
  const needsRefresh =
    offers.some((offer) => offer.needsRefresh) ||
    sources.some((source) => source.requires_refresh_before_external_action);
  const packageOf = (included: Offer[], isTerse: boolean) => {
    const leftOut = sectionNames.flatMap((name) => {
      const count =
        (totals[name] ?? offers.filter(isIn(name)).length) - included.filter(isIn(name)).length;
      return count > 0 ? [[name, count] as const] : [];
    });
    const caveats = [...(isIndexed ? [] : [NOT_INDEXED]), ...caveatsOf(request, sources, isTerse)];
    const frame = { ...frameOf(request, isTerse), caveats, sources, needsRefresh };
    return layOut({ ...frame, leftOut: sayLeftOut(leftOut, undecided, isTerse) }, included);
  };

  // With nothing told, what is said around the entries is at its longest.
  const bytes = request.budget * BYTES_PER_TOKEN;
  const around = (isTerse: boolean) => packageText(packageOf([], isTerse));
  const isTerse = Buffer.byteLength(around(false)) > bytes / 2;
  const room = bytes - Buffer.byteLength(around(isTerse));
  if (room < 0) {
    fail(
      "INVALID_INPUT",
      `A budget of ${request.budget} tokens cannot hold even this package's heading and caveats.`,
      `Give --budget at least ${estimateTokens(around(true))}.`,
    );
  }
  const included = fit(offers, room);
  const origins = [request.persona?.body ?? [], ...included.map(({ madeFrom }) => madeFrom)];
  const safe = await forModel(request.call.workspace, packageOf(included, isTerse));
  return { package: safe, madeFrom: [...new Set(origins.flat())] };
}

/** What people decided that an agent should go by. */
export async function gatherLessons(request: Request, rankingOf = rankEntries(request)) {
  return [
    await gatherFacts(request, rankingOf(FACTS)),
    await gatherRetired(request, rankingOf(RETIRED)),
    await gatherJudgments(request, "objections", rankingOf("objections")),
    gatherDocuments(request, rankingOf("documents")),
  ];
}

async function gather(request: Request): Promise<Gathered> {
  const rankingOf = rankEntries(request);
  const parts = [
    ...(await gatherLessons(request, rankingOf)),
    await gatherRecords(request, rankingOf("records")),
    await gatherJudgments(request, "acceptances", rankingOf("acceptances")),
  ];
  const found = parts.flatMap(({ offers }) => offers);
  const changes = await gatherChanges(request, found);
  return {
    offers: [
      ...(await gatherDuties(request)),
      ...found,
      ...changes.offers,
      ...(await gatherEvidence(request.call.workspace, found)),
    ],
    totals: Object.assign({}, ...[...parts, changes].map(({ totals }) => totals)),
  };
}

/** What every reader must know about how current the ledger is. No budget cuts it. */
function caveatsOf({ call, persona }: Request, sources: SourceFreshness[], isTerse: boolean) {
  return [
    call.workspace.views.haltedAt && "The ledger has newer events, which this program cannot read.",
    persona && persona.heads.length > 1 && "Your persona is disputed: two versions of it compete.",
    ...sources.map((source) => caveatOn(source, isTerse)),
  ].filter((caveat) => typeof caveat === "string");
}

export function frameOf(
  { persona, about, topic, now }: Request,
  isTerse: boolean,
): Omit<Frame, "leftOut" | "caveats" | "needsRefresh"> {
  const line = (text: string) => (isTerse ? "" : clipped(text, LINE_CHARACTERS));
  const subject = [about?.trim(), ...topic.paths].filter(Boolean).join(", ");
  return {
    id: UNRECORDED,
    type: isOpen(topic) ? "standing" : "deep_dive",
    createdAt: now.toISOString(),
    validUntil: new Date(now.getTime() + VALID_MS).toISOString(),
    persona: {
      persona_ref: persona?.id ?? ANY_READER,
      summary: persona && line(`${persona.value.role}. ${persona.value.mission}`),
      watched_domains: persona?.value.state_domains_watched,
    },
    goal: subject && line(`Work on ${subject}`),
  };
}

function countUndecided({ call }: Request): number {
  const { db } = call.workspace;
  const waiting = "SELECT status FROM proposals WHERE waiting LIMIT ?";
  return countOf(db, `(${waiting}) WHERE status IN ('open', 'ambiguous')`, MOST_COUNTED);
}

function sayLeftOut(
  counts: (readonly [SectionName, number])[],
  undecided: number,
  isTerse: boolean,
) {
  const counted = (count: number, [one, many]: [string, string]) =>
    `${count} ${count === 1 ? one : many}`;
  const all = counts.reduce((sum, [, count]) => sum + count, 0);
  const each = counts.map(([name, count]) => counted(count, sections[name].noun)).join(", ");
  const unfitted = {
    counts: Object.fromEntries(counts),
    summary: isTerse
      ? `${all} more; raise the budget.`
      : `${each}: off the topic, or over the budget. Ask about a topic or a path.`,
  };
  const waiting = counted(undecided, ["proposal", "proposals"]);
  const unaccepted = {
    counts: { undecided },
    summary: `${undecided === MOST_COUNTED ? "At least " : ""}${waiting} not yet decided.`,
  };
  return [...(all > 0 ? [unfitted] : []), ...(undecided > 0 && !isTerse ? [unaccepted] : [])];
}
