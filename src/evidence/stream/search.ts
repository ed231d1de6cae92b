import * as z from "zod";
import { limits } from "../../base/limits.ts";
import { loadReview } from "../../review/load.ts";
import { status } from "../../review/schema.ts";
import { selectEvents } from "../../store/views/events.ts";
import { excerpt } from "../../store/views/full-text.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { paged, pageSize } from "../../store/workspace/fields.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import { forModel } from "../../trust/secrets/for-model.ts";
import { findHits, rankHits, searchView } from "./search-view.ts";
import { similarTo } from "./similar.ts";
import { headlineOf, searchTextOf } from "./wording.ts";

const result = z.object({
  id: z
    .string()
    .describe("What to open: the subject where the match stands for one, else the event"),
  kind: z.string(),
  title: z.string(),
  excerpt: z.string(),
  eventId: z.string(),
  subject: z.string(),
  actor: z.string(),
  occurredAt: z.string(),
  proposal: z
    .object({ id: z.string(), title: z.string().nullable(), status })
    .nullable()
    .describe("The proposal that the match is part of"),
  match: z
    .enum(["text", "some_words", "meaning"])
    .describe("`some_words` where nothing has them all; `meaning` needs an embeddings endpoint"),
});

export const search = defineOperation({
  name: "search",
  summary: "Find text, an id, an author, a branch or a verdict, or ask in ordinary words",
  access: "read",
  anonymous: true,
  input: z.object({
    text: z
      .string()
      .max(limits.queryCharacters)
      .describe("A very common word is matched whole, unless it ends in *"),
    kind: z.string().optional().describe("Such as proposal or comment"),
    limit: pageSize(20).describe("How many to list"),
    before: z.int().optional().describe("The `next` of the page before"),
  }),
  output: z.object({ results: z.array(result), next: z.int().nullable() }),
  async run(call, { text, kind, limit, before }) {
    const { workspace } = call;
    if (!text.trim()) return { results: [], next: null };
    const db = await workspace.db.including(searchView(workspace));
    const hits = findHits(db, { text, kind, before, limit: limit + 1 });
    const { page, next } = paged(hits, limit, ({ position }) => position);
    // Only where this one page holds every text match, so that paging repeats nothing.
    const hasRoom = before === undefined && page.length < limit;
    const near = (hasRoom ? await similarTo(call, text) : [])
      .filter((hit) => hit.kind === (kind ?? hit.kind))
      .filter(({ subject }) => !page.some(({ entry }) => entry === subject))
      .map(({ subject, ...hit }) => ({ ...hit, entry: subject }));
    const isUnanswered = before === undefined && page.length === 0;
    const found = isUnanswered ? fused(rankHits(db, text, kind), near) : [...page, ...near];
    // An excerpt may start inside a secret, where no rule would know it.
    const readable = async (all: string) => (isPerson(call.actor) ? all : forModel(workspace, all));
    async function proposalOf(id: string) {
      const review = loadReview(db, id);
      if (!review) return null;
      return {
        id,
        title: await workspace.ledger.text(review.latest.payload.title),
        status: review.status,
      };
    }
    const byWords = isUnanswered ? ("some_words" as const) : ("text" as const);
    const results = found.slice(0, limit).flatMap((hit) =>
      selectEvents(db, "WHERE position = ?", hit.position).map(async (event) => ({
        id: hit.entry,
        kind: hit.kind,
        title: await headlineOf(workspace, event),
        excerpt: excerpt(await readable(await searchTextOf(workspace, event)), text),
        eventId: event.id,
        subject: event.subject,
        actor: event.actor,
        occurredAt: event.occurredAt,
        proposal: await proposalOf(event.subject),
        match: "similarity" in hit ? ("meaning" as const) : byWords,
      })),
    );
    return { results: await Promise.all(results), next };
  },
});

/** Reciprocal rank fusion, with its usual constant: an entry gains by its place in each list. */
function fused<One extends { entry: string }, Other extends { entry: string }>(
  one: One[],
  other: Other[],
): (One | Other)[] {
  const scored = new Map<string, { hit: One | Other; score: number }>();
  for (const [place, hit] of [...one.entries(), ...other.entries()]) {
    const known = scored.get(hit.entry) ?? { hit, score: 0 };
    scored.set(hit.entry, { ...known, score: known.score + 1 / (60 + place) });
  }
  return [...scored.values()].sort((a, b) => b.score - a.score).map(({ hit }) => hit);
}
