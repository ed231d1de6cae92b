import { stemmer } from "stemmer";
import { memoizeUpTo } from "../../base/memoize.ts";
import { FILLER, UNSPACED } from "./full-text.ts";

/** Text as the words that it is compared by. */

const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu;
const ACCENTS = /[\u0300-\u036f]/g;
const UNSPACED_RUN = new RegExp(`${UNSPACED.source}+`, "gu");
/** Anything longer is a hash or data. */
const LONGEST_WORD = 32;

/** They are in all code, whatever it does. */
const KEYWORDS = new Set(
  `const def else end export false fn func function import int let new private pub public return self
   static str string true var void`.split(/\s+/),
);

/** Words that programmers use for one thing, so that a rule on "errors" meets code that "throws". */
const SYNONYMS = `
  error err exception fail failure throw raise catch except panic
  log logger logging console print println warn debug trace
  config configuration settings option env environment
  test spec assert expect mock fixture
  async await concurrent thread lock mutex race goroutine parallel promise
  null nil none undefined optional nullable
  delete remove drop
  doc docs documentation readme comment docstring
  auth authentication authorization login credential password secret permission
  database db sql query migration schema
  cache memoize
  performance fast slow optimize efficient speed
  validate check verify
  name naming rename
  dependency package library
  api endpoint route http request
  ci workflow pipeline
  timeout deadline
  sleep wait delay pause
  start startup init initialize launch
  limit max maximum cap bound
  duplicate repeat redundant reuse
  deploy release publish ship`;

/** Advice on any subject is worded with these. Some are also names in code, so they are kept. */
const VAGUE = `
  ensure avoid prefer include make keep need consider provide help follow appropriate proper
  rather instead like other more both etc being between through throughout across over under out up
  without within whether either because however just very most some same many much here via against
  during since unless until especially`;

let vague: Set<string> | undefined;

export function isVague(stem: string): boolean {
  vague ??= new Set(wordsIn(VAGUE));
  return vague.has(stem);
}

let concepts: Map<string, string> | undefined;

/** What a stem has in common with its synonyms, if it has any. */
export function conceptOf(stem: string): string | undefined {
  concepts ??= new Map(
    SYNONYMS.split("\n")
      .map((line) => wordsIn(line))
      .flatMap((stems) => stems.map((each) => [each, `~${stems[0]}`] as const)),
  );
  return concepts.get(stem);
}

/** Stems in order, without filler. `retryPayment` and `retry_payment` are two words. */
export function wordsIn(text: string): string[] {
  return stemsOf(split(text));
}

export function wordsInCode(code: string): string[] {
  return stemsOf(split(code).filter((word) => !KEYWORDS.has(word)));
}

function split(text: string): string[] {
  const plain = text.normalize("NFKD").replace(ACCENTS, "").normalize();
  return plain.replace(HUMP, " ").replace(UNSPACED_RUN, inPairs).toLowerCase().match(WORD) ?? [];
}

/** A script without spaces is compared by each two neighbouring characters. */
function inPairs(run: string): string {
  const characters = Array.from(run);
  const pairs = characters.slice(1).map((each, index) => `${characters[index]}${each}`);
  return ` ${pairs.join(" ") || run} `;
}

const stemOf = memoizeUpTo(20_000, stemmer);

function stemsOf(words: string[]): string[] {
  return words
    .filter((word) => word.length <= LONGEST_WORD && !FILLER.has(word) && !/^[a-z]$/.test(word))
    .map(stemOf);
}
