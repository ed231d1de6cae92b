import { expect, test } from "vitest";
import * as z from "zod";
import { scratchFolder } from "../support/folders.js";
import { breaksBetween } from "./compare.js";
import { factsOf, linesOf } from "./facts.js";
import { readSnapshots, record } from "./snapshots.js";

const text = z.string();
const words = (...values) => z.enum(values);
const variant = (kind, fields) => z.object({ kind: z.literal(kind), ...fields });

function breaksOf(way, before, after) {
  const io = way === "in" ? "input" : "output";
  const lines = (shape) => linesOf("op", factsOf(way, z.toJSONSchema(z.object(shape), { io })));
  return breaksBetween(lines(before), lines(after)).map((found) => found.replace(`op ${way} `, ""));
}

test.for([
  ["in", { a: text, b: text.optional() }, { a: text }, "b is gone"],
  ["in", { a: text }, { a: z.number() }, "a no longer takes string"],
  ["in", { a: z.number() }, { a: z.int() }, "a no longer takes number"],
  ["in", { a: words("x", "y") }, { a: words("x") }, 'a no longer takes "y"'],
  ["in", { a: text }, { a: words("x") }, "a no longer takes string"],
  ["in", { a: text.nullable() }, { a: text }, "a no longer takes null"],
  ["in", { a: text.optional() }, { a: text }, "a is newly required"],
  ["in", {}, { a: text }, "a is newly required"],
  [
    "in",
    { a: z.array(z.object({ b: text })) },
    { a: z.array(z.object({ b: text, c: text })) },
    "a[].c is newly required",
  ],
  ["in", { a: text.max(9) }, { a: text.max(8) }, "a changed its maxLength from 9 to 8"],
  ["in", { a: z.int() }, { a: z.int().min(1) }, "a changed its minimum from none to 1"],
  ["in", { a: text }, { a: text.regex(/a|b; c/) }, 'a changed its pattern from none to "a|b; c"'],
  ["in", { a: z.int().default(1) }, { a: z.int().default(2) }, "a changed its default from 1 to 2"],
  ["out", { a: text, b: text }, { a: text }, "b is gone"],
  ["out", { a: text }, { a: z.int() }, "a may now be number"],
  ["out", { a: text }, { a: z.unknown() }, "a may now be any"],
  ["out", { a: text }, { a: text.optional() }, "a may now be absent"],
  ["out", { a: text }, { a: text.nullable() }, "a may now be null"],
  ["out", { a: words("x") }, { a: text }, "a may now be string"],
  ["out", { a: words("x", "y") }, { a: words("x") }, 'a is never "y" any more'],
  [
    "out",
    { a: z.object({ b: text }) },
    { a: z.object({ b: text }).nullable() },
    "a may now be null",
  ],
  ["out", { a: z.array(text) }, { a: z.array(text).optional() }, "a may now be absent"],
  ["out", { a: z.record(text, text) }, { a: z.record(text, z.int()) }, "a.* may now be number"],
  [
    "out",
    { a: z.union([variant("x", { b: text }), variant("y", {})]) },
    { a: z.union([variant("x", { b: text.optional() }), variant("y", {})]) },
    "a<kind=x>.b may now be absent",
  ],
])("break %#, of an %sput", ([way, before, after, found]) => {
  expect(breaksOf(way, before, before)).toEqual([]);
  expect(breaksOf(way, before, after)).toEqual([found]);
});

test.for([
  ["in", { a: text }, { a: text.optional(), b: z.object({ c: text }).optional() }],
  ["in", { a: words("x"), b: z.int().max(5) }, { a: text.nullable(), b: z.number().max(6) }],
  ["out", { a: words("x") }, { a: words("x", "y"), b: text }],
  ["out", { a: text.nullable().optional(), b: z.unknown() }, { a: text, b: text }],
])("growth %#, of an %sput, is no break", ([way, before, after]) => {
  expect(breaksOf(way, before, after)).toEqual([]);
});

test.for([
  [["run in --all?: switch"], ["run in: object"], "run in --all is gone"],
  [
    ['run in --message?: string; short "-m"'],
    ["run in --message?: string"],
    'run in --message changed its short from "-m" to none',
  ],
  [["run in #1: several | string"], ["run in #1: string"], "run in #1 no longer takes several"],
  [
    ["STALE_BASE has status 409"],
    ["STALE_BASE has status 400"],
    "STALE_BASE has status 409 is gone",
  ],
  [
    ["open out: function"],
    ["open out: function", "open in (1): string"],
    "open in (1) is newly required",
  ],
  [
    ["Log in head: function"],
    ["Log in head: function", "Log in tail: function"],
    "Log in tail is newly required",
  ],
  [["op out a.b: string", "op out c: string"], ["op out c: string"], "op out a is gone"],
  [
    ["op out a: string", "run out = op"],
    ["op out a: string", "run out b: string"],
    "run out a is gone",
  ],
])("%j to %j is a break", ([before, after, found]) => {
  expect(breaksBetween(before, after)).toEqual([found]);
});

test("a command may print more than its operation gives", () => {
  const after = ["op out a: string", "run out a: string", "run out b: string"];
  expect(breaksBetween(["op out a: string", "run out = op"], after)).toEqual([]);
});

test("recording takes what has grown, and refuses to drop a line", () => {
  const folder = scratchFolder();
  const grown = { "a.txt": ["op in a?: string", "op out b: string"] };
  record(folder, { "a.txt": ["op in a: string"] });
  record(folder, grown);
  expect(() => record(folder, { "a.txt": ["op in a?: string"] })).toThrow("op out is gone");
  expect(readSnapshots(folder)).toEqual(grown);
});
