import type { Persona } from "../../kinds/records/schema/persona.ts";
import type { StateRecord } from "../../kinds/records/schema/record.ts";
import type { Route } from "./schema.ts";

/** What a change touches, as far as routing cares. */
export interface Reach {
  records: readonly StateRecord[];
  /** The personas that its source named. */
  candidates?: readonly string[];
}

export function isDelivered({ included, relevance_tier }: Route): boolean {
  return included && ["primary", "secondary", "escalated"].includes(relevance_tier);
}

/** What a persona can watch in order to hear of a record: what it is, then what it bears on. */
export function domainsOf(record: StateRecord): { own: string[]; related: string[] } {
  const scopes = record.scope.split(".");
  const within = scopes.map((_, depth) => scopes.slice(0, depth + 1).join("."));
  return {
    own: [record.id, record.type, record.primary_family].map(domainName),
    related: [...record.secondary_families, ...scopes, ...within].map(domainName),
  };
}

export function domainName(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
}

/** The route that follows from what the persona owns and watches. The closest tie decides. */
export function routeTo(persona: Persona, { records, candidates = [] }: Reach): Route {
  const route = (relevance_tier: Route["relevance_tier"], routing_reason: string) => ({
    persona_ref: persona.id,
    relevance_tier,
    routing_reason,
    included: relevance_tier !== "ambient",
  });
  const watchedAmong = (closeness: "own" | "related") => {
    const domains = new Set(records.flatMap((record) => domainsOf(record)[closeness]));
    return persona.state_domains_watched.find((domain) => domains.has(domainName(domain)));
  };
  const owned = records.find(({ owner_refs }) => owner_refs?.includes(persona.id));
  if (owned) return route("primary", `${persona.name} owns ${owned.id}.`);
  const own = watchedAmong("own");
  if (own) return route("primary", `${persona.name} watches ${own}.`);
  const related = watchedAmong("related");
  if (related) return route("secondary", `It bears on ${related}, which ${persona.name} watches.`);
  if (candidates.includes(persona.id))
    return route("secondary", `Its source names ${persona.name}.`);
  return route("ambient", `It touches nothing that ${persona.name} watches.`);
}
