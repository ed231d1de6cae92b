import { markToken } from "./full-text.ts";
import { boundsOf } from "./patterns.ts";
import { conceptOf, isVague, wordsIn, wordsInCode } from "./words.ts";

/** What entries and topics are made of, and how much each part counts. `bench/memory.js` measures it. */

export interface Findable {
  /** What it says. */
  text: string;
  /** The code and the discussion where it was raised. */
  context?: string;
  /** The files where it was raised. */
  paths?: readonly string[];
  /** The files and folders that it was said to be about. */
  scopes?: readonly string[];
  /** Globs of the only files that it applies to. */
  patterns?: readonly string[];
  /** Exact terms, which select it and do not rank it. */
  keys?: readonly string[];
}

export interface Topic {
  text: string;
  code?: string;
  /** Files or folders, from the repository's root. */
  paths: readonly string[];
  /** Subjects that are near the text in meaning, with their similarity. */
  similar?: ReadonlyMap<string, number>;
}

export interface Query {
  weights: Map<string, number>;
  /** An entry with one of these bears on the topic. The other terms only order entries. */
  decisive: Set<string>;
  /** The words of its text. */
  words: string[];
  fileTypes: string[];
  paths: string[];
}

const WEIGHT = {
  text: 1.75,
  vague: 0.1,
  context: 0.5,
  concept: 0.5,
  prefix: 0.5,
  pair: 0.3,
  path: 1.5,
  scope: 4,
  folderAbove: 0.5,
};
/** How much less each word counts in a longer text, as an exponent of its length. */
const LENGTH_PENALTY = { text: 0.4, context: 0.5 };
const MOST = { characters: 20_000, paths: 200, askedPaths: 50, askedWords: 48, askedInCode: 96 };
/** A longer text is asked for by its words alone. */
const MOST_WORDS_WITH_VARIANTS = 16;
const PREFIX_LETTERS = 4;
const ANY_TYPE = "*";
const FILE_NAME = /(?<![\w./-])[\w./-]*[\w-][./][a-z]\w*/gi;

export function termsOfEntry(entry: Findable): Map<string, number> {
  const { text, context = "", scopes = [], keys = [] } = entry;
  const paths = [...new Set([...(entry.paths ?? []), ...scopes])].slice(0, MOST.paths);
  const weights = new Map<string, number>();
  const add = (term: string, weight: number) =>
    weights.set(term, (weights.get(term) ?? 0) + weight);

  const said = text.slice(0, MOST.characters);
  const words = wordsIn(said);
  const scale = WEIGHT.text * scaleOf(new Set(words).size, LENGTH_PENALTY.text);
  for (const [terms, share] of [[words, 1] as const, ...variantsOf(words)])
    for (const [term, weight] of weightsOf(terms)) add(term, scale * share * weight);

  const around = new Set(wordsInCode([...paths, context].join("\n").slice(0, MOST.characters)));
  for (const word of around)
    add(word, WEIGHT.context * scaleOf(around.size, LENGTH_PENALTY.context));

  for (const path of paths) add(at(path), scopes.includes(path) ? WEIGHT.scope : WEIGHT.path);
  for (const folder of new Set(paths.flatMap(foldersOf))) add(under(folder), 1);
  for (const { folder, fileTypes } of (entry.patterns ?? []).map(boundsOf)) {
    const terms = folder ? [at(folder)] : fileTypes.map(ofType);
    for (const term of terms.length > 0 ? terms : [ofType(ANY_TYPE)])
      weights.set(term, WEIGHT.scope);
    for (const above of foldersOf(folder)) weights.set(under(above), 1);
  }
  for (const name of new Set(said.match(FILE_NAME))) add(naming(name), 1);
  for (const key of keys) add(markToken(key), 0);
  return weights;
}

export function queryOf({ text, code = "", ...topic }: Topic): Query {
  const paths = topic.paths.slice(0, MOST.askedPaths);
  const [weights, decisive] = [new Map<string, number>(), new Set<string>()];
  const add = (term: string, weight: number, isDecisive = false) => {
    weights.set(term, Math.max(weights.get(term) ?? 0, weight));
    if (isDecisive) decisive.add(term);
  };

  const said = wordsIn(text.slice(0, MOST.characters));
  const words = weightsOf(said).slice(0, MOST.askedWords);
  for (const [word, weight] of words) add(word, weight, true);
  for (const [terms] of variantsOf(said.slice(0, MOST_WORDS_WITH_VARIANTS)))
    for (const [term, weight] of weightsOf(terms)) add(term, weight);

  const inCode = [...countsOf(wordsInCode(code.slice(0, MOST.characters)))];
  for (const [word] of inCode.sort((a, b) => b[1] - a[1]).slice(0, MOST.askedInCode))
    add(word, 1, true);
  for (const word of wordsIn(paths.join("\n")).slice(0, MOST.askedWords)) add(word, 1);
  // A change is also about what its files are named for.
  const names = code ? paths.map((path) => path.replace(/^.*\/|\.\w+$/g, "")) : [];
  for (const word of wordsIn(names.join("\n"))) add(word, 1, true);
  for (const concept of [...weights.keys()].flatMap((word) => conceptOf(word) ?? []))
    add(concept, 1);

  for (const path of paths) {
    const name = path.slice(path.lastIndexOf("/") + 1);
    for (const term of [at(path), under(path), naming(path), naming(name)]) add(term, 1, true);
    for (const folder of foldersOf(path)) {
      add(at(folder), WEIGHT.folderAbove, true);
      add(under(folder), 1);
    }
  }
  const fileTypes = fileTypesOf(paths);
  if (paths.length > 0)
    for (const type of [...fileTypes, ANY_TYPE]) add(ofType(type), WEIGHT.folderAbove);
  return { weights, decisive, words: words.map(([word]) => word), fileTypes, paths };
}

export function fileTypesOf(paths: readonly string[] = []): string[] {
  return [...new Set(paths.flatMap((path) => /(?<=\.)\w+$/.exec(path) ?? []))];
}

/** A statement names its subject first, so a term falls from 1 towards a half with its place. */
function weightsOf(terms: string[]): [term: string, weight: number][] {
  let place = 0;
  return [...countsOf(terms)].map(([term, count]) => [
    term,
    damped(count) * (isVague(term) ? WEIGHT.vague : 0.5 + 2 / (4 + place++)),
  ]);
}

/** Looser and tighter ways to match the same words, each with its weight. */
function variantsOf(all: string[]): [terms: string[], weight: number][] {
  const words = all.filter((word) => !isVague(word));
  const long = words.filter((word) => word.length >= PREFIX_LETTERS);
  return [
    [words.flatMap((word) => conceptOf(word) ?? []), WEIGHT.concept],
    [long.map((word) => `${word.slice(0, PREFIX_LETTERS).toWellFormed()}_`), WEIGHT.prefix],
    [words.slice(1).map((word, index) => `${words[index]}_${word}`), WEIGHT.pair],
  ];
}

const at = (path: string) => markToken(`at:${path}`);
const under = (folder: string) => markToken(`in:${folder}`);
const ofType = (type: string) => markToken(`type:${type}`);
const naming = (name: string) => markToken(`names:${name}`);
const damped = (count: number) => 1 + Math.log(count) / 2;
const scaleOf = (words: number, penalty: number) => ((words + 5) / 25) ** -penalty;

function foldersOf(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, depth) => parts.slice(0, depth + 1).join("/"));
}

function countsOf(terms: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}
