import { readFileSync } from "node:fs";
import { join } from "node:path";
import canonicalize from "canonicalize";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { testData } from "../../test/support/folders.js";
import { canonicalJson, stringsIn } from "./json.ts";
import { limits } from "./limits.ts";

const refusal = (code) => expect.objectContaining({ code });
const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

describe("canonical JSON", () => {
  const vectors = ["arrays", "french", "structures", "unicode", "values", "weird"];
  test.runIf(testData).for(vectors)("matches the RFC 8785 vector %s", (name) => {
    const read = (side) => readFileSync(join(testData, "vectors/rfc8785", side, `${name}.json`));
    expect(Buffer.from(canonicalJson(JSON.parse(read("input"))))).toEqual(read("output"));
  });

  test("sorts keys by UTF-16 code unit, and writes numbers in their shortest form", () => {
    const value = { "\uffff": 1e21, "😀": -0, b: 1.5, 10: 1e-7, 9: "\u001f/", absent: undefined };
    expect(canonicalJson(value)).toBe('{"10":1e-7,"9":"\\u001f/","b":1.5,"😀":0,"\uffff":1e+21}');
  });

  test("keeps keys that mean something to JavaScript", () => {
    const text = '{"__proto__":{"a":1},"constructor":2,"toJSON":3}';
    expect(canonicalJson(JSON.parse(text))).toBe(text);
  });

  test("writes any value as the RFC's reference does, whatever the order of its keys", () => {
    const reversed = (_, value) =>
      value && typeof value === "object" && !Array.isArray(value)
        ? Object.fromEntries(Object.entries(value).reverse())
        : value;
    const property = fc.property(fc.json({ stringUnit: "grapheme" }), (text) => {
      const canonical = canonicalJson(JSON.parse(text, reversed));
      expect(canonical).toBe(canonicalize(JSON.parse(text)));
      expect(JSON.parse(canonical)).toEqual(JSON.parse(text));
    });
    fc.assert(property, { seed: 1 });
  });

  test.for([
    ["NaN", Number.NaN],
    ["infinity", Infinity],
    ["half a surrogate pair", "\ud83d"],
    ["half a surrogate pair in a key", { "\ude00": 1 }],
    ["undefined in an array", [undefined]],
    ["a hole in an array", Array(1)],
    ["a big integer", 1n],
    ["a date", new Date(0)],
    ["a map", new Map()],
    ["bytes", Buffer.from("a")],
    ["a function", { toJSON: () => 1 }],
  ])("refuses %s", ([, value]) => {
    expect(() => canonicalJson({ value })).toThrow(refusal("INVALID_INPUT"));
  });

  test("takes nesting up to the limit, and refuses more, or a cycle", () => {
    expect(canonicalJson(nested(limits.jsonDepth))).toHaveLength(2 * limits.jsonDepth);
    const cycle = {};
    cycle.self = cycle;
    for (const value of [nested(limits.jsonDepth + 1), nested(100_000), cycle]) {
      expect(() => canonicalJson(value)).toThrow(refusal("LIMIT_EXCEEDED"));
    }
  });
});

test("strings are found at any depth, under the nearest field", () => {
  expect([...stringsIn({ a: "x", b: [{ c: "y" }, ["z"], 1, null] })]).toEqual([
    ["a", "x"],
    ["c", "y"],
    ["b", "z"],
  ]);
});
