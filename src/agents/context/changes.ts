import { readEach } from "../../kinds/records/read.ts";
import type { Persona } from "../../kinds/records/schema/persona.ts";
import { wordsIn } from "../../store/views/words.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { type Gathered, isIn, type Offer } from "./budget.ts";
import { layOut } from "./layout.ts";
import { clipped } from "./quoting.ts";
import { type Recent, recentChanges, routedChanges } from "./recent.ts";
import { isOpen, type Request, reach } from "./request.ts";
import { isDelivered, routeTo } from "./routing.ts";
import type { Route } from "./schema.ts";

/** How far back "recent" goes, for each kind of change. */
const WINDOW = 50;
const BUDGET_PER_CHANGE = 300;
/** A change tells less than the accepted thing that it concerns. */
const RELEVANCE = 0.4;
const URGENCY = ["escalated", "primary", "secondary"];

/** `found` holds the records that match the topic; a change to one of them matches too. */
export async function gatherChanges(request: Request, found: readonly Offer[]): Promise<Gathered> {
  const { call, persona, topic, now } = request;
  const records = found.filter(isIn("state")).filter(({ entry }) => !entry.off_topic);
  const matched = new Set(records.map(({ entry }) => entry.id));
  const words = new Set(wordsIn(topic.text));
  const concerns = ({ change }: Recent) => {
    const said = [change.summary, ...change.source_refs].join("\n");
    return (
      change.affected_state_refs.some((id) => matched.has(id)) ||
      topic.paths.some((path) => said.toLowerCase().includes(path.toLowerCase())) ||
      wordsIn(said).some((word) => words.has(word))
    );
  };

  const offers: Offer[] = [];
  for (const recent of await recentChanges(call.workspace, WINDOW)) {
    if (!isOpen(topic) && !concerns(recent)) continue;
    const route = persona && (await routeOf(call.workspace, recent, persona.value));
    if (persona && !route) continue;
    const offer = offerChange(recent, route, now);
    offers.push(
      isOpen(topic) || offer.section !== "changes" ? offer : { ...offer, relevance: RELEVANCE },
    );
  }
  const urgency = ({ entry }: Offer<"changes">) =>
    URGENCY.indexOf(entry.persona_route?.relevance_tier ?? "");
  const delivered = offers.filter(isIn("changes")).sort((a, b) => urgency(a) - urgency(b));
  const unrouted = offers.filter(isIn("unrouted"));
  const most = reach(request, BUDGET_PER_CHANGE);
  return {
    offers: [...delivered.slice(0, most), ...unrouted.slice(0, most)],
    totals: { changes: delivered.length, unrouted: unrouted.length },
  };
}

/** State System's package of recent changes: every one with a recorded route, oldest first. */
export async function composeRecent(
  workspace: Workspace,
  persona: Persona,
  terms: { id: string; createdAt: string; validUntil: string; goal: string },
) {
  const delivered = await deliveriesTo(workspace, persona.id, new Date(terms.createdAt));
  const frame = {
    ...terms,
    type: "recent_change" as const,
    persona: {
      persona_ref: persona.id,
      summary: persona.mission,
      watched_domains: persona.state_domains_watched,
    },
    caveats: [],
    needsRefresh: delivered.some(({ needsRefresh }) => needsRefresh),
    leftOut: [],
  };
  const limits = persona.authority_boundaries.map(
    (entry): Offer => ({ section: "authority", entry, relevance: 0, madeFrom: [] }),
  );
  return {
    package: layOut(frame, [...limits, ...delivered]),
    madeFrom: delivered.flatMap(({ madeFrom }) => madeFrom),
  };
}

export async function deliveriesTo(workspace: Workspace, personaId: string, at: Date) {
  const time = ({ change }: Recent) => Date.parse(change.created_at ?? "");
  return (await routedChanges(workspace, Number.MAX_SAFE_INTEGER))
    .sort((a, b) => time(a) - time(b) || (a.change.id < b.change.id ? -1 : 1))
    .flatMap((recent) => {
      const route = recordedRoute(recent, personaId);
      return route ? [offerChange(recent, route, at)] : [];
    });
}

function recordedRoute({ change }: Recent, personaId: string): Route | undefined {
  return change.candidate_persona_routes?.find(({ persona_ref }) => persona_ref === personaId);
}

async function routeOf(workspace: Workspace, recent: Recent, persona: Persona) {
  const { change, candidates } = recent;
  if (change.candidate_persona_routes) return recordedRoute(recent, persona.id);
  const records = await readEach(workspace, "record", change.affected_state_refs);
  return routeTo(persona, { records: records.map(({ value }) => value), candidates });
}

function offerChange(
  { change, status, madeFrom }: Recent,
  route: Route | undefined,
  at: Date,
): Offer {
  const { id, summary, source_event_id, source_refs, affected_state_refs, freshness } = change;
  const common = { relevance: 0, madeFrom, watermarks: freshness?.watermark_refs };
  if (route && !isDelivered(route)) {
    const { relevance_tier, excluded_context_summary, routing_reason } = route;
    const why = clipped(excluded_context_summary ?? routing_reason);
    return {
      ...common,
      section: "unrouted",
      entry: { recent_change_ref: id, relevance_tier, summary: why },
    };
  }
  const isPast = freshness && at.getTime() > Date.parse(freshness.stale_after);
  const entry = {
    id,
    summary: clipped(summary),
    source_event_id,
    commit_status: status,
    persona_route: route && {
      persona_ref: route.persona_ref,
      relevance_tier: route.relevance_tier,
      routing_reason: clipped(route.routing_reason),
    },
    source_refs,
    affected_state_refs,
    stale: isPast ? `since ${freshness.stale_after}` : undefined,
  };
  return {
    ...common,
    section: "changes",
    entry,
    needsRefresh: freshness?.requires_refresh_before_external_action,
  };
}
