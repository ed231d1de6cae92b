import { versionRecorded } from "../../review/versions.ts";
import { FILLER, wholeTerm } from "../../store/views/full-text.ts";
import { textIndex } from "../../store/views/text-index.ts";
import type { Database, View } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { addressOf, type StateVersion } from "../records/collections.ts";
import { stateHeadsView } from "../records/heads-view.ts";
import { readEach } from "../records/read.ts";
import type { MemoryEntry } from "../records/schema/memory.ts";
import { citationsOf } from "./citation.ts";
import type { Fact } from "./retire.ts";
import { FACT_PREFIX } from "./watched-view.ts";

/** A word counts only for its newest `factsPerWord` facts: one in more says little, and costs. */
const MOST = { terms: 32, factsPerWord: 500, candidates: 30, shown: 5 };
/** The share of the shorter statement's words that two similar ones have in common. */
const SHARED_WORDS = 0.5;

const WORDS = new Intl.Segmenter("en", { granularity: "word" });

const index = textIndex("fact_words");

/** The words and cited files of every version of every fact. */
export const factWordsView: View = {
  name: "fact_words",
  version: 1,
  readsContent: true,
  types: [versionRecorded.type],
  tables: {
    ...index.tables,
    fact_sizes: `
      CREATE TABLE fact_sizes (position INTEGER PRIMARY KEY, terms INTEGER);
      CREATE INDEX fact_sizes_of_one ON fact_sizes (terms) WHERE terms = 1`,
  },
  async fold(events, ledger) {
    const versions: { position: number; entry: MemoryEntry }[] = [];
    for (const { position, subject, payload } of events) {
      if (!subject.startsWith(FACT_PREFIX)) continue;
      const { content } = payload as StateVersion["payload"];
      const entry = await ledger.findJson<MemoryEntry>(content?.body);
      if (entry?.summary) versions.push({ position, entry });
    }
    return (db) => {
      for (const { position, entry } of versions) {
        const keys = citationsOf(entry).map(({ path }) => path);
        index.add(db, { position, text: entry.summary, keys });
        db.run("INSERT INTO fact_sizes VALUES (?, ?)", position, termsOf(entry.summary).length);
      }
    };
  },
};

const IN_USE = `CROSS JOIN events ON events.position = hit.position
  CROSS JOIN state_heads ON version = events.id AND status NOT IN ('superseded', 'rejected')`;

/** Facts in use that say much the same, or cite the same lines. The most alike come first. */
export async function similarFacts(workspace: Workspace, entry: MemoryEntry): Promise<Fact[]> {
  const db = await workspace.db.including(factWordsView, stateHeadsView);
  const shares = sharesOfWords(db, termsOf(entry.summary));
  const candidates = candidatesFor(db, shares, entry);
  const others = [...candidates.keys()].filter((id) => id !== entry.id);
  const scored = (await readEach(workspace, "memory", others)).map((fact) => {
    const byWords = shares.get(candidates.get(fact.id) ?? 0) ?? 0;
    return { fact, score: byWords + (citeTheSame(entry, fact.value) ? SHARED_WORDS : 0) };
  });
  return scored
    .filter(({ score }) => score >= SHARED_WORDS)
    .sort((one, other) => other.score - one.score)
    .slice(0, MOST.shown)
    .map(({ fact }) => fact);
}

/** By position, the share of words in common. The index knows that "retries" is "retry". */
function sharesOfWords(db: Database, terms: string[]): Map<number, number> {
  const holders = `SELECT json_group_array(position) AS positions FROM
    (${index.matching} ORDER BY rowid DESC LIMIT ?)`;
  const counts = new Map<number, number>();
  for (const term of terms) {
    const row = db.get<{ positions: string }>(holders, wholeTerm(term), MOST.factsPerWord);
    const positions: number[] = JSON.parse(row?.positions ?? "[]");
    for (const position of positions) counts.set(position, (counts.get(position) ?? 0) + 1);
  }
  // One word in common is chance, unless it is all that either says.
  const likely: number[] = [];
  for (const [position, count] of counts)
    if (count > 1 || terms.length === 1) likely.push(position);
  const sizes = db.all<{ position: number; terms: number }>(
    `SELECT * FROM fact_sizes WHERE position IN (SELECT value FROM json_each(?))
     UNION SELECT * FROM fact_sizes WHERE terms = 1`,
    JSON.stringify(likely),
  );
  const share = (position: number, size: number) =>
    (counts.get(position) ?? 0) / Math.max(1, Math.min(terms.length, size));
  return new Map(sizes.map(({ position, terms: size }) => [position, share(position, size)]));
}

/** Each one's id, and the position of its head. */
function candidatesFor(db: Database, shares: Map<number, number>, entry: MemoryEntry) {
  const select = (hits: string, order: string, value: string) =>
    db.all<{ subject: string; position: number }>(
      `SELECT subject, hit.position FROM (${hits}) AS hit ${IN_USE} ORDER BY ${order} LIMIT ?`,
      value,
      MOST.candidates,
    );
  const alike = [...shares].filter(([, share]) => share >= SHARED_WORDS);
  const byWords = "SELECT value ->> 0 AS position, value ->> 1 AS share FROM json_each(?)";
  const rows = [
    ...select(byWords, "share DESC", JSON.stringify(alike)),
    ...citationsOf(entry).flatMap(({ path }) => select(index.withKey, "hit.position DESC", path)),
  ];
  return new Map(rows.map(({ subject, position }) => [addressOf(subject).id, position]));
}

function citeTheSame(entry: MemoryEntry, other: MemoryEntry): boolean {
  return citationsOf(entry).some(({ path, lines: own }) =>
    citationsOf(other).some(
      ({ path: its, lines }) =>
        its === path && own && lines && own.start <= lines.end && lines.start <= own.end,
    ),
  );
}

function termsOf(statement: string): string[] {
  const words = [...WORDS.segment(statement)]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment.toLowerCase());
  return [...new Set(words)].filter((word) => !FILLER.has(word)).slice(0, MOST.terms);
}
