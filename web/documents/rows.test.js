import { expect, test } from "vitest";
import { markWords } from "../../src/kinds/documents/compare.ts";
import { applyHunks } from "../../src/kinds/documents/hunks.ts";
import { diffLines } from "../../src/review/lines.ts";
import { changesOnlySpacing, passagesOf, rowsOf, sideOf, textWithout } from "./rows.ts";

function compare(before, after) {
  const diff = diffLines(before, after);
  const marks = markWords(diff);
  const compared = {
    hunks: diff.hunks,
    before: { marks: marks.before },
    after: { marks: marks.after },
  };
  return rowsOf(compared, before, after);
}

const sides = (before, after) =>
  passagesOf(compare(before, after)).map((rows) => [
    sideOf(rows, "before").text,
    sideOf(rows, "after").text,
  ]);

test("leaving hunks out gives the text that the server would accept", () => {
  const [before, after] = ["a\r\nb\nc\nd\ne", "A\r\nb\nd\ne\nf\n"];
  expect(textWithout(compare(before, after), [2])).toBe(
    applyHunks(diffLines(before, after), [1, 3]),
  );
});

test("a passage never ends inside front matter or a code block", () => {
  const text = "---\na: 1\n\nb: 2\n---\n\n```\nx\n\ny\n```\n\nEnd\n";
  expect(sides(text, text).map(([passage]) => passage)).toEqual([
    "---\na: 1\n\nb: 2\n---\n\n",
    "```\nx\n\ny\n```\n\n",
    "End\n",
  ]);
});

test("a new paragraph is a passage of its own, and a new list item is marked in its list", () => {
  expect(sides("One\n", "One\n\nTwo\n")).toEqual([
    ["One\n", "One\n"],
    ["", "\nTwo\n"],
  ]);
  expect(sideOf(compare("- a\n", "- a\n- b\n"), "after").marks).toEqual([[4, 7]]);
});

test("a text that is all new has a passage for each paragraph, to comment on", () => {
  expect(sides("", "# Plan\n\nOne\n\n```\nx\n\ny\n```\n").map(([, after]) => after)).toEqual([
    "# Plan\n\n",
    "One\n\n",
    "```\nx\n\ny\n```\n",
  ]);
});

test("a hunk of spaces, blank lines or line endings alone is told from one of words", () => {
  const after = ["a b\n\n\nc\n", "a b  \n\nc\n", "a\nb\n\nc\n", "a b\r\n\nc\n", "ab\n\nc\n"];
  expect(after.map((text) => changesOnlySpacing(compare("a b\n\nc\n", text)))).toEqual([
    true,
    true,
    true,
    true,
    false,
  ]);
});
