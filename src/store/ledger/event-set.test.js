import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "../../base/hash.ts";
import { addToSet, EMPTY_SET, eventSetHash } from "./event-set.ts";

const ids = Array.from({ length: 30 }, (_, n) => sha256(`event ${n}`));
const hashOf = (...pages) => eventSetHash(pages.reduce(addToSet, EMPTY_SET));

test("a set has one hash, in any order and however it is paged", () => {
  const shuffles = fc.shuffledSubarray(ids, { minLength: ids.length });
  const property = fc.property(shuffles, fc.nat(ids.length), (shuffled, cut) => {
    expect(hashOf(shuffled.slice(0, cut), shuffled.slice(cut))).toBe(hashOf(ids));
  });
  fc.assert(property, { seed: 1 });
});

test("any missing event changes the hash, and so does one counted twice", () => {
  const sets = [[], ids, [...ids, ids[0]], ...ids.map((_, n) => ids.toSpliced(n, 1))];
  expect(new Set(sets.map((set) => hashOf(set))).size).toBe(sets.length);
});

test("the running sum wraps at 256 bits", () => {
  expect(addToSet(EMPTY_SET, ["f".repeat(64), "2".padStart(64, "0")])).toBe("1");
});
