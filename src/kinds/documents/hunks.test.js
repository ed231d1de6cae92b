import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { repository } from "../../../test/support/folders.js";
import { diffLines } from "../../review/lines.ts";
import { markWords } from "./compare.ts";
import { applyHunks, conform, makePatch } from "./hunks.ts";

const piece = fc.constantFrom(
  "a",
  "b",
  "word",
  " ",
  "\n",
  "\n",
  "\r\n",
  "\r",
  "é",
  "迁",
  "😀",
  "\uFEFF",
);
const text = fc.array(piece, { maxLength: 80, size: "max" }).map((pieces) => pieces.join(""));
const numbered = (count, line) => Array.from({ length: count }, (_, n) => `${line(n)}\n`).join("");
const allOf = (diff) => diff.hunks.map((_, index) => index + 1);

function changedWords(before, after) {
  const diff = diffLines(before, after);
  const marks = markWords(diff);
  const words = (side) => marks[side].map(([line, from, to]) => diff[side][line].slice(from, to));
  return [words("before"), words("after")];
}

test("all hunks give the later text, and none the earlier", () => {
  const holds = fc.property(text, text, (before, after) => {
    const diff = diffLines(before, after);
    expect(applyHunks(diff, allOf(diff))).toBe(after);
    expect(applyHunks(diff, [])).toBe(before);
  });
  fc.assert(holds, { seed: 3, numRuns: 500 });
});

test("git applies the patch, whatever the line endings and the file's name", () => {
  const repo = repository();
  for (const [index, [before, after]] of fc
    .sample(fc.tuple(text, text), { seed: 5, numRuns: 24 })
    .entries()) {
    const name = ["plan.md", "my plan.md", "größe.md"][index % 3];
    repo.write({ [name]: before });
    const patch = makePatch({ title: "Old", body: before }, { title: "New", body: after }, name);
    writeFileSync(join(repo.root, "change.patch"), patch);
    repo.git("apply", "change.patch");
    expect(readFileSync(join(repo.root, name), "utf8")).toBe(after);
  }
});

test("only the words that changed are marked", () => {
  expect(
    changedWords("We ship on Friday at noon.\n", "We ship early next week at noon.\n"),
  ).toEqual([["on Friday"], ["early next week"]]);
  expect(changedWords("数据库迁移在周五完成\n", "数据库迁移在周一完成\n")).toEqual([
    ["五"],
    ["一"],
  ]);
  expect(changedWords("one two three\nfour\n", "one two\nthree four\n")).toEqual([[], []]);
});

test("thousands of scattered edits in a megabyte stay separate hunks", () => {
  const line = (n) => `Line ${n} of a long document, with some words to fill it.`;
  const before = numbered(20_000, line);
  const after = numbered(20_000, (n) => (n % 10 ? line(n) : line(n).replace("long", "big")));
  expect(diffLines(before, after).hunks).toHaveLength(2_000);
  expect(changedWords(before, after)[1]).toEqual(Array(2_000).fill("big"));
});

test.each([
  ["a complete rewrite", (n) => `Old sentence ${n} says one thing.`, (n) => `${n * 7}-new-${n}`],
  ["lines that all repeat", (n) => (n % 97 ? "" : "a"), (n) => (n % 89 ? "" : "b")],
  ["a reversal", (n) => `Line ${n}`, (n) => `Line ${40_000 - n}`],
])("%s ends in a diff that is still correct", (_, oldLine, newLine) => {
  const [before, after] = [numbered(40_000, oldLine), numbered(40_000, newLine)];
  const diff = diffLines(before, after);
  expect(applyHunks(diff, allOf(diff)) === after).toBe(true);
  for (const [line, , to] of markWords(diff).after) {
    if (to > diff.after[line].length) expect.unreachable(`A mark overruns line ${line}.`);
  }
});

test("a runner's text takes the byte order mark and line endings of its base", () => {
  const base = "\uFEFFone\r\ntwo\nthree\r\nfour\r\n";
  expect(conform("one\ntwo\n3\nfour", base)).toBe("\uFEFFone\r\ntwo\n3\r\nfour\r\n");
  expect(conform("a\r\nb\r\n", "a\n")).toBe("a\nb\n");
});
