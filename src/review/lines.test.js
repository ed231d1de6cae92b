import fc from "fast-check";
import { expect, test } from "vitest";
import { diffLines, followLines } from "./lines.ts";

const text = (letters) => letters.replace(/./g, "$&\n");
const follow = (before, after, start, end = start) =>
  followLines(diffLines(text(before), text(after)), { start, end });

test("lines are followed past edits around them, and to where they were moved", () => {
  expect(follow("abcde", "xxabcdey", 2, 3)).toEqual({ start: 4, end: 5 });
  expect(follow("abcde", "aXbcYde", 2, 3)).toEqual({ start: 3, end: 4 });
  expect(follow("abcde", "bcdea", 1)).toEqual({ start: 5, end: 5 });
});

test("lines that were edited, split or only resemble others are not followed", () => {
  expect(follow("abcde", "abXde", 2, 3)).toBeUndefined();
  expect(follow("abcde", "abXcde", 2, 3)).toBeUndefined();
  expect(follow("abcda", "Xbcda", 1)).toBeUndefined();
  expect(follow("}bcde", "bcde}", 1)).toBeUndefined();
});

test("followed lines always read as they did", () => {
  const letters = fc.string({
    unit: fc.constantFrom("a", "b", "c", "d"),
    minLength: 3,
    maxLength: 12,
  });
  const holds = (before, after, start) => {
    const found = follow(before, after, start, start + 1);
    return !found || after.slice(found.start - 1, found.end) === before.slice(start - 1, start + 1);
  };
  fc.assert(fc.property(letters, letters, fc.integer({ min: 1, max: 2 }), holds), {
    seed: 1,
    numRuns: 2000,
  });
});
