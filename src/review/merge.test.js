import fc from "fast-check";
import { expect, test } from "vitest";
import { carryOver, mergeLines } from "./merge.ts";
import { mergeJson } from "./merge-json.ts";

const SEEDED = { seed: 1, numRuns: 2000 };
const text = (letters) => letters.replace(/./g, "$&\n");
const marked = (regions) =>
  regions.map((it) => (typeof it === "string" ? it : `[${it.ours}|${it.theirs}]`)).join("");

function merged(base, ours, theirs) {
  const collisions = [];
  const value = mergeJson({ path: "", base, ours, theirs }, (collision) => {
    collisions.push(collision);
    return "?";
  });
  return { value, collisions, paths: collisions.map(({ path }) => path) };
}

test.each([
  ["aXcde", "abYde", "aXYde"],
  ["aXcde", "abYcde", "aXYcde"],
  ["acde", "abYde", "aYde"],
  ["aXcde", "aXcdZ", "aXcdZ"],
  ["aXYde", "abZWe", "aX[Y|Z]We"],
  ["aXYde", "aZWde", "a[XY|ZW]de"],
  ["abXcde", "abYcde", "ab[X|Y]cde"],
  ["acde", "aYcde", "a[|Y]cde"],
])("abcde → %s and %s merge as %s", (ours, theirs, result) => {
  const regions = mergeLines(text("abcde"), text(ours), text(theirs));
  expect(marked(regions).replaceAll("\n", "")).toBe(result);
});

test.each([
  ["aXcde", "abcdeY", "aXcdeY", true],
  ["aXcde", "abYde", "aXYde", true],
  ["aXcde", "aYcdZ", "aXcdZ", false],
  ["abXcde", "abYcde", "abXcde", false],
  ["ae", "abYcde", "ae", false],
])("abcde → %s, carried onto %s, is %s", (changed, onto, result, clean) => {
  expect(carryOver(text("abcde"), text(changed), text(onto))).toEqual({
    text: text(result),
    clean,
  });
});

const BASE = ["b0", "b1", "b2", "b3", "b4", "b5"];
const steps = fc.array(fc.constantFrom("keep", "keep", "keep", "drop", "change", "insert"), {
  minLength: BASE.length,
  maxLength: BASE.length,
});
const edited = (side, chosen) =>
  BASE.flatMap((item, n) => {
    const own = `${side}${n}`;
    return { keep: [item], drop: [], change: [own], insert: [own, item] }[chosen[n]];
  });

/** What a side added is in the result once, and what it removed is at most in a collision. */
function expectNothingDropped(sides, clean, collided) {
  for (const item of new Set([...BASE, ...sides.flat()])) {
    const isRemoved = BASE.includes(item) && sides.some((side) => !side.includes(item));
    const times = clean.filter((each) => each === item).length;
    expect(times, item).toBe(isRemoved || collided.includes(item) ? 0 : 1);
  }
}

test("no edit of a line is dropped without a collision that shows it", () => {
  const holds = (mine, other) => {
    const sides = [edited("o", mine), edited("t", other)];
    const texts = [BASE, ...sides].map((lines) => lines.map((line) => `${line}\n`).join(""));
    const regions = mergeLines(...texts);
    const clean = regions.filter((it) => typeof it === "string");
    const collided = regions.flatMap((it) => (typeof it === "string" ? [] : [it.ours, it.theirs]));
    expectNothingDropped(sides, clean.join("").split("\n"), collided.join("").split("\n"));
    const areApart = mine.every((step, n) => step === "keep" || other[n] === "keep");
    if (areApart && ![...mine, ...other].includes("insert")) expect(collided).toEqual([]);
  };
  fc.assert(fc.property(steps, steps, holds), SEEDED);
});

test("no edit of a list is dropped without a collision that shows it", () => {
  const holds = (mine, other) => {
    const sides = [edited("o", mine), edited("t", other)];
    const { value, collisions } = merged(BASE, ...sides);
    const collided = collisions.flatMap(({ ours, theirs }) => [ours, theirs]);
    expectNothingDropped(sides, value, collided);
  };
  fc.assert(fc.property(steps, steps, holds), SEEDED);
});

test("each nested field and field of an item has the value of the side that changed it, or collides", () => {
  const leaves = fc.array(fc.constantFrom(0, 1, 2, undefined), { minLength: 5, maxLength: 5 });
  const PATHS = ["a", "dates.b", "dates.deep.c", "items[n1].d", "items[n2].e"];
  const shaped = ([a, b, c, d, e]) => {
    const items = [
      { id: "n1", d },
      { id: "n2", e },
    ];
    return JSON.parse(JSON.stringify({ a, dates: { b, deep: { c } }, items }));
  };
  const holds = (base, ours, theirs) => {
    const expected = base.map((was, n) => {
      const changes = [...new Set([ours[n], theirs[n]])].filter((value) => value !== was);
      return changes.length > 1 ? "?" : [...changes, was][0];
    });
    const { value, paths } = merged(...[base, ours, theirs].map(shaped));
    expect(value).toEqual(shaped(expected));
    expect(paths.toSorted()).toEqual(PATHS.filter((_, n) => expected[n] === "?"));
  };
  fc.assert(fc.property(leaves, leaves, leaves, holds), SEEDED);
});

test.each([
  ["both add", "ab", "abX", "abY", "abXY"],
  ["both add the same", "ab", "Xab", "abX", "Xab"],
  ["one moves what the other removes", "abc", "bca", "bc", "bc"],
  ["one reorders and the other adds", "abc", "aXbc", "cba", "cXba"],
  ["both reword one item", "abc", "aXc", "aYc", "a?c"],
  ["one rewords what the other removes", "abc", "aXc", "ac", "a?c"],
  ["both reorder", "abc", "bac", "acb", "?"],
])("in a list where %s, %s → %s and %s merge as %s", (_, ...lists) => {
  const [base, ours, theirs, result] = lists.map((letters) => letters.split(""));
  expect([merged(base, ours, theirs).value].flat()).toEqual(result);
});

test("an item that one side removed and the other changed collides", () => {
  const { collisions } = merged([{ id: 1, n: 0 }], [], [{ id: 1, n: 1 }]);
  expect(collisions).toMatchObject([{ path: "[1]", ours: undefined, theirs: { n: 1 } }]);
});
