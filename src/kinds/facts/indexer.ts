import { searchTextOf } from "../../evidence/stream/wording.ts";
import { commentAdded } from "../../review/events.ts";
import type { LineRange } from "../../review/lines.ts";
import {
  FACTS,
  REJECTIONS,
  type Relatable,
  rejectionEntry,
  shortened,
} from "../../review/related.ts";
import { versionRecorded } from "../../review/versions.ts";
import { eventById } from "../../store/views/events.ts";
import type { IndexEntry } from "../../store/views/text-index.ts";
import type { Database } from "../../store/views/view.ts";
import { isOfType } from "../../store/workspace/feature.ts";
import type { Indexer, Workspace } from "../../store/workspace/workspace.ts";
import { addressOf } from "../records/collections.ts";
import { stateHeadsView } from "../records/heads-view.ts";
import { decisionBehind } from "../records/journal.ts";
import { readCurrent } from "../records/read.ts";
import { type MemoryEntry, privateTo } from "../records/schema/memory.ts";
import { type Fact, isAlwaysTold, isInUse } from "./retire.ts";
import { headingOf, ownCitations, patternsOf, withHeading } from "./rules/origins.ts";
import { FACT_PREFIX, watchedView } from "./watched-view.ts";

/** Retired facts of which a person said why, since that is the lesson. */
export const RETIRED = "retired";
/** The key of the facts that are always told. */
export const ALWAYS = "always";

export interface IndexedFact extends Relatable {
  summary: string;
  cites: { path: string; lines?: LineRange }[];
}

const MOST_EVIDENCE = 5;

/** A fact is found by its words, and by the code, the paths and the discussion that it cites. */
export const factsIndexer: Indexer = {
  groups: [FACTS, RETIRED, REJECTIONS],
  types: [versionRecorded.type],
  readWith: () => [watchedView, stateHeadsView],
  async entriesOf(workspace, subject) {
    if (!subject.startsWith(FACT_PREFIX)) return undefined;
    const fact = await readCurrent(workspace, "memory", addressOf(subject).id);
    if (!fact || fact.value.status === "superseded") return [];
    const { id, value } = fact;
    const { summary, content } = value;
    const citations = ownCitations(value);
    const discussion = await discussionOf(workspace, value);
    const pathsWhere = (isQuoted: boolean) =>
      citations.filter(({ quote }) => (quote !== undefined) === isQuoted).map(({ path }) => path);
    const found = {
      position: eventById(workspace.db, fact.version.id)?.position ?? 0,
      text: isExcerpted(value) ? content : `${summary}\n${content}`,
      context: [headingOf(value), ...discussion.texts, ...citations.map(({ quote }) => quote)].join(
        "\n",
      ),
      paths: [...pathsWhere(true), ...discussion.paths],
      scopes: pathsWhere(false),
      patterns: patternsOf(value),
    };
    const title = shortened(withHeading(value, content || summary));
    const isShared = privateTo(value) === undefined;
    if (isInUse(value)) {
      const data: IndexedFact = {
        related: isShared ? { id, kind: "fact", title, reason: null, revisionId: null } : undefined,
        summary,
        cites: citations.map(({ path, lines }) => ({ path, lines })),
      };
      const keys = isAlwaysTold(value) ? [ALWAYS] : [];
      return [{ ...found, group: FACTS, keys, usefulness: usefulnessOf(value), data }];
    }

    const why = whyRetired(workspace.db, fact);
    const entries: IndexEntry[] = why ? [{ ...found, group: RETIRED }] : [];
    if (!isShared) return entries;
    const said = (await workspace.ledger.text(why?.body)) ?? why?.note;
    const reason = said ? shortened(said) : null;
    const related = { id, kind: "rejection" as const, title, reason, revisionId: null };
    return [...entries, rejectionEntry(found.position, found, related)];
  },
};

/** The summary of a long fact is only its start. */
export function isExcerpted({ summary, content }: MemoryEntry): boolean {
  return content.startsWith(summary.replace(/…$/, ""));
}

export function whyRetired(db: Database, { value, version }: Fact) {
  if (value.status !== "rejected") return undefined;
  const decision = decisionBehind(db, version);
  const [body, note] = [decision?.payload.body, decision ? undefined : value.review_notes?.at(-1)];
  return body || note ? { actor: (decision ?? version).actor, body, note } : undefined;
}

/**
 * How likely a fact is to matter to a task that is not known yet. One about a file is told when that
 * file is edited, so those about everything lead, and then those that came up in review most often.
 */
function usefulnessOf(fact: MemoryEntry): number {
  const { evidence_refs, layer } = fact;
  const depths = [
    ...ownCitations(fact).map(({ path, quote }) => path.split("/").length + (quote ? 2 : 0)),
    ...patternsOf(fact).map(() => 1),
  ];
  const breadth = 1 / (1 + (depths.length > 0 ? Math.min(...depths) : 0));
  const raised = Math.min(evidence_refs.length, MOST_EVIDENCE) / 10;
  return breadth + raised - (layer === "active" || layer === "foundation" ? 0 : 2);
}

async function discussionOf(workspace: Workspace, { evidence_refs }: MemoryEntry) {
  const { db, ledger } = workspace;
  const [texts, paths]: [string[], string[]] = [[], []];
  for (const event of evidence_refs
    .slice(-MOST_EVIDENCE)
    .flatMap((id) => eventById(db, id) ?? [])) {
    texts.push(await searchTextOf(workspace, event));
    const anchor = isOfType(event, commentAdded) ? event.payload.anchor : undefined;
    if (anchor?.quote) texts.push(await ledger.text(anchor.quote));
    if (anchor?.path) paths.push(await ledger.text(anchor.path));
  }
  return { texts, paths };
}
