import { FILLER } from "../../store/views/full-text.ts";
import type { Database, View } from "../../store/views/view.ts";
import { browse, type Shelved } from "./shelf.ts";

/** What was asked for. With no words and no paths, the newest come first. */
export interface Topic {
  words: readonly string[];
  /** Files or folders, from the repository's root. */
  paths: readonly string[];
  /** Subjects that are near the words in meaning, with their similarity. */
  similar: ReadonlyMap<string, number>;
}

export interface Ranked {
  subject: string;
  relevance: number;
}

const MOST_WORDS = 12;
const WEIGHT = { words: 1, meaning: 0.5, path: 1, folderAbove: 0.75, mentionOfPath: 0.5 };

export function wordsOf(about = ""): string[] {
  const all = [...new Set(about.toLowerCase().split(/[\s\0]+/))].filter((word) =>
    /[\p{L}\p{N}]/u.test(word),
  );
  const telling = all.filter((word) => !FILLER.has(word.replace(/\p{P}+$/u, "")));
  return (telling.length > 0 ? telling : all).slice(0, MOST_WORDS);
}

export function isOpen({ words, paths }: Topic): boolean {
  return words.length === 0 && paths.length === 0;
}

/** A card with these keys is found by each path, by the folders above it and by what lies in it. */
export function pathKeys(paths: readonly string[]): string[] {
  return paths.flatMap((path) => [
    `at:${path}`,
    ...foldersOf(path).map((folder) => `in:${folder}`),
  ]);
}

function foldersOf(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join("/"));
}

/**
 * The best `limit` subjects of a shelf, and how many it holds. Each word and path looks only at its
 * newest matches, and a rare word counts for more. `anyway` lists groups of keys, whose
 * cards follow the matches in that order; where it is given, an open topic finds only those.
 */
export function rank(
  db: Database,
  view: View,
  topic: Topic,
  { limit, anyway }: { limit: number; anyway?: readonly (readonly string[])[] },
): { ranked: Ranked[]; total: number } {
  const shelf = browse(db, view, limit);
  const found = new Map<string, Ranked & Shelved>();
  const credit = (cards: Shelved[], weight: number) => {
    for (const card of cards) {
      found.set(card.subject, {
        ...card,
        relevance: (found.get(card.subject)?.relevance ?? 0) + weight,
      });
    }
  };

  const matches = topic.words.map((word) => shelf.saying(word)).filter((cards) => cards.length > 0);
  const rarity = (cards: Shelved[]) => Math.log(1 + shelf.size / cards.length);
  const allRarity = matches.reduce((sum, cards) => sum + rarity(cards), 0);
  const known = (WEIGHT.words * matches.length) / topic.words.length;
  for (const cards of matches) credit(cards, (known * rarity(cards)) / allRarity);
  // An old card that has every word may be among the newest matches of none.
  if (matches.length === topic.words.length && matches.length > 0) {
    const whole = shelf.saying(...topic.words);
    for (const card of whole) found.set(card.subject, { ...card, relevance: WEIGHT.words });
  }
  for (const [subject, similarity] of topic.similar) {
    credit(shelf.named(subject), WEIGHT.meaning * similarity);
  }
  for (const path of topic.paths) {
    credit([`at:${path}`, `in:${path}`].flatMap(shelf.keyed), WEIGHT.path);
    for (const folder of foldersOf(path)) credit(shelf.keyed(`at:${folder}`), WEIGHT.folderAbove);
    // A bare name such as `test` is a word, not a mention of that folder.
    if (/[./]/.test(path)) credit(shelf.saying(path), WEIGHT.mentionOfPath);
  }
  const best = [...found.values()].sort((a, b) => b.relevance - a.relevance || newerFirst(a, b));

  const others =
    anyway?.flatMap((keys) => keys.flatMap(shelf.keyed).sort(newerFirst)) ??
    (isOpen(topic) ? shelf.newest() : []);
  const subjects = [...new Set([...best, ...others].map(({ subject }) => subject))];
  const ranked = subjects
    .slice(0, limit)
    .map((subject) => ({ subject, relevance: found.get(subject)?.relevance ?? 0 }));
  return { ranked, total: shelf.size };
}

function newerFirst(a: Shelved, b: Shelved): number {
  return b.position - a.position;
}
