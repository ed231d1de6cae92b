import { ALWAYS, RETIRED } from "../../kinds/facts/indexer.ts";
import { FACTS } from "../../review/related.ts";
import { type Match, mostUseful, rank, sizeOf, withKeys } from "../../store/views/text-index.ts";
import { isOpen, type Request, reach } from "./request.ts";
import { domainName } from "./routing.ts";

/** The groups of the index that context tells, each with the tokens that it looks at one entry for. */
const TOKENS = {
  [FACTS]: 18,
  [RETIRED]: 200,
  objections: 100,
  records: 60,
  documents: 500,
  acceptances: 500,
};
type Group = keyof typeof TOKENS;

/** Scores are rounded up to this many steps, so that sections take turns among near equals. */
const STEPS = 4;
const ALWAYS_TOLD = 2;
/** Facts that the client loads by itself are passed over, so up to this many more are looked at. */
const MOST_LOADED = 1_000;
/** Without a path, an entry below this share of the best score matches by chance. */
const LEAST_SCORE = 0.15;

export interface Ranked extends Pick<Match, "subject" | "data"> {
  relevance: number;
  /** It is told only because there is room. */
  off_topic?: true;
}

export interface Ranking {
  ranked: Ranked[];
  total: number;
}

/** For each group, what to tell, best first: what matches the topic, and then the rest. */
export function rankEntries(request: Request): (group: Group) => Ranking {
  const { call, topic, fills } = request;
  const { db } = call.workspace;
  const limitOf = (group: Group) =>
    reach(request, TOKENS[group]) +
    (group === FACTS ? Math.min(request.loaded.lineCount, MOST_LOADED) : 0);
  const limits = Object.fromEntries(
    (Object.keys(TOKENS) as Group[]).map((group) => [group, limitOf(group)]),
  );
  const matches = isOpen(topic) ? [] : rank(db, limits, topic);
  const bears = ({ isRelevant, score }: Match) =>
    isRelevant && (topic.paths.length > 0 || score >= LEAST_SCORE);

  return (group) => {
    const limit = limitOf(group);
    const own = matches.filter((match) => match.group === group);
    const always = group === FACTS && fills ? withKeys(db, group, [[ALWAYS]], limit) : [];
    const isFilled = group !== "documents" && (fills || isOpen(topic));
    const ranked = new Map<number, Ranked>();
    const add = ({ id, subject, data }: Match, relevance: number, off_topic?: true) => {
      if (ranked.size < limit && !ranked.has(id))
        ranked.set(id, { subject, data, relevance, off_topic });
    };
    for (const match of always) add(match, ALWAYS_TOLD);
    for (const match of own.filter(bears)) add(match, stepOf(match.score));
    // To be near a path says less than to hold everywhere.
    if (isFilled && topic.text) for (const match of own) add(match, 0, offTopic(request));
    if (isFilled && ranked.size < limit)
      for (const match of standing(request, group, limit)) add(match, 0, offTopic(request));
    return { ranked: [...ranked.values()], total: sizeOf(db, group) };
  };
}

const stepOf = (score: number) => Math.max(1, Math.ceil(score * STEPS)) / STEPS;
const offTopic = ({ topic }: Request) => (isOpen(topic) ? undefined : (true as const));

/** What is told with no topic. Of the records, a persona gets those that it owns or watches. */
function standing({ call, persona }: Request, group: Group, limit: number): Match[] {
  const { db } = call.workspace;
  if (group !== "records" || !persona) return mostUseful(db, group, limit);
  const watched = persona.value.state_domains_watched.map(domainName);
  const ties = ["own", "related"].map((tie) => watched.map((domain) => `${tie}:${domain}`));
  return [[`owner:${persona.id}`], ...ties].flatMap((keys) => withKeys(db, group, [keys], limit));
}
