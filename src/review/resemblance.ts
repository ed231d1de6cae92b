import { conceptOf, wordsIn, wordsInCode } from "../store/views/words.ts";
import type { Gist } from "../store/workspace/workspace.ts";

/** Whether a change is a rejected one written again. `bench/memory.js` measures the thresholds. */

/** The least cosine: of two wholes, of two that share no file, and of one edit to a whole. */
const LEAST = { whole: 0.4, elsewhere: 0.45, edit: 0.7 };
/** Beside code, a title says less. So do the words of the paths, which any change there has. */
const WEIGHT = { title: 0.5, inPath: 0.5 };
const MOST = { characters: 20_000, edits: 100 };

/** The words of a change, each synonym as its concept. It is stored as JSON. */
export interface Idea {
  text: string[];
  /** The code of each edit. */
  edits: string[][];
  paths: string[];
}

export function ideaOf({ text, edits = [], paths }: Gist): Idea {
  const start = (all: string) => all.slice(0, MOST.characters);
  const code = edits.slice(0, MOST.edits).map(({ added, removed }) =>
    // To delete code is the opposite of adding it.
    added.trim()
      ? conceptsOf(wordsInCode(start(added)))
      : conceptsOf(wordsInCode(start(removed))).map((word) => `-${word}`),
  );
  return {
    text: conceptsOf(wordsIn(start(text))),
    edits: code.filter((words) => words.length > 0),
    paths: paths.slice(0, MOST.edits),
  };
}

/** Scores rejected ideas against `idea`: up to 1 for one that it repeats, and 0 for any other. */
export function resemblanceTo(idea: Idea): (rejected: Idea) => number {
  const own = vectorsOf(idea);
  const edits = idea.edits.map(own.of);
  return (rejected) => {
    const other = vectorsOf(rejected);
    const hasCode = idea.edits.length > 0 && rejected.edits.length > 0;
    if (!hasCode) return atLeast(LEAST.whole, cosine(own.text, other.text));
    const isSameFile = rejected.paths.some((path) => idea.paths.includes(path));
    // Where a change is one word, as that of a setting can be, only its file makes it the same.
    const ofParts = [own.code, ...edits].map((part) =>
      cosine(part, other.code, isSameFile ? 1 : 3),
    );
    return Math.max(
      atLeast(isSameFile ? LEAST.whole : LEAST.elsewhere, cosine(own.whole, other.whole)),
      atLeast(LEAST.edit, Math.max(...ofParts)),
    );
  };
}

interface Vector {
  weights: Map<string, number>;
  length: number;
}

function vectorOf(weights: Map<string, number>): Vector {
  let squares = 0;
  for (const weight of weights.values()) squares += weight * weight;
  return { weights, length: Math.sqrt(squares) };
}

function vectorsOf({ text, edits, paths }: Idea) {
  const inPaths = new Set(conceptsOf(wordsIn(paths.join("\n"))));
  function weigh(words: string[], scale = 1, weights = new Map<string, number>()) {
    for (const word of words) weights.set(word, scale * (inPaths.has(word) ? WEIGHT.inPath : 1));
    return weights;
  }
  const of = (words: string[]) => vectorOf(weigh(words));
  const code = [...new Set(edits.flat())];
  const whole = vectorOf(weigh(code, 1, weigh(text, WEIGHT.title)));
  return { of, text: of(text), code: of(code), whole };
}

/** Fewer words in common than `leastShared` are chance, unless they are all that both have. */
function cosine(one: Vector, other: Vector, leastShared = 2): number {
  let [shared, product] = [0, 0];
  one.weights.forEach((weight, word) => {
    const theirs = other.weights.get(word);
    if (theirs === undefined) return;
    shared++;
    product += weight * theirs;
  });
  const isAll = leastShared <= 2 && one.weights.size + other.weights.size <= 2;
  if (shared < leastShared && !isAll) return 0;
  return product && product / (one.length * other.length);
}

const atLeast = (least: number, value: number) => (value >= least ? value : 0);
const conceptsOf = (words: string[]) => [...new Set(words.map((word) => conceptOf(word) ?? word))];
