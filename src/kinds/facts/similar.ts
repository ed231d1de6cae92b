import { FACTS } from "../../review/related.ts";
import { rank } from "../../store/views/text-index.ts";
import { conceptOf, wordsIn } from "../../store/views/words.ts";
import { updateIndex } from "../../store/workspace/memory-index.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { addressOf } from "../records/collections.ts";
import { readEach } from "../records/read.ts";
import type { MemoryEntry } from "../records/schema/memory.ts";
import type { IndexedFact } from "./indexer.ts";
import { type Fact, isInUse } from "./retire.ts";

const MOST = { candidates: 30, shown: 5 };
/** The share of the shorter statement's words that two similar ones have in common. */
const SHARED_WORDS = 0.5;
/** The `likeness` from which two statements say one thing. */
export const MUCH_THE_SAME = 0.6;

/** Facts in use that say much the same, or cite the same lines. The most alike come first. */
export async function similarFacts(workspace: Workspace, entry: MemoryEntry): Promise<Fact[]> {
  const { summary: text, citations = [] } = entry;
  await updateIndex(workspace);
  const words = new Set(wordsIn(text));
  const topic = { text, paths: citations.map(({ path }) => path) };
  const ids = rank<IndexedFact>(workspace.db, { [FACTS]: MOST.candidates }, topic)
    .map((match) => {
      const { summary, cites } = match.data();
      const byLines = citeTheSame(citations, cites) ? SHARED_WORDS : 0;
      const score = shareOf(words, new Set(wordsIn(summary))) + byLines;
      return { id: addressOf(match.subject).id, score };
    })
    .filter(({ id, score }) => id !== entry.id && score >= SHARED_WORDS)
    .sort((one, other) => other.score - one.score)
    .slice(0, MOST.shown)
    .map(({ id }) => id);
  return (await readEach(workspace, "memory", ids)).filter(({ value }) => isInUse(value));
}

/** Those of the similar facts that it adds next to nothing to, nor they to it. */
export async function duplicatesOf(workspace: Workspace, entry: MemoryEntry): Promise<Fact[]> {
  const meaning = meaningOf(entry.summary);
  return (await similarFacts(workspace, { ...entry, citations: [] })).filter(
    ({ value }) => likeness(meaning, meaningOf(value.summary)) >= MUCH_THE_SAME,
  );
}

/** Its stems, where synonyms are equal. Those in one text are numbered, so that each still counts. */
export function meaningOf(text: string, except?: ReadonlySet<string>): Set<string> {
  const counts = new Map<string, number>();
  for (const word of new Set(wordsIn(text))) {
    const concept = conceptOf(word) ?? word;
    if (!except?.has(word)) counts.set(concept, (counts.get(concept) ?? 0) + 1);
  }
  const numbered = ([concept, length]: [string, number]) =>
    Array.from({ length }, (_, index) => `${concept} ${index}`);
  return new Set([...counts].flatMap(numbered));
}

/** Dice's coefficient, from 0 to 1. */
export function likeness(one: Set<string>, other: Set<string>): number {
  let shared = 0;
  for (const word of one) if (other.has(word)) shared++;
  return shared && (2 * shared) / (one.size + other.size);
}

/** One word in common is chance, unless it is all that either says. */
function shareOf(one: Set<string>, other: Set<string>): number {
  const shared = [...one].filter((word) => other.has(word)).length;
  const fewest = Math.min(one.size, other.size);
  return shared > 1 || fewest === 1 ? shared / fewest : 0;
}

function citeTheSame(one: IndexedFact["cites"], other: IndexedFact["cites"]): boolean {
  return one.some(({ path, lines: own }) =>
    other.some(
      ({ path: its, lines }) =>
        its === path && own && lines && own.start <= lines.end && lines.start <= own.end,
    ),
  );
}
