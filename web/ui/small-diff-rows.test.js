import { expect, test } from "vitest";
import { compareTexts } from "./small-diff-rows.ts";

const SIGNS = { removed: "-", added: "+", kept: " " };
const drawn = (before, after) =>
  compareTexts(before, after).map(
    ({ sign, parts }) =>
      SIGNS[sign] + parts.map(({ text, changed }) => (changed ? `[${text}]` : text)).join(""),
  );

test("a reworded item marks its words, and the rest are kept, added or removed whole", () => {
  expect(drawn(["a", "ship in May", "b", "c"], ["a", "ship in June", "b", "d", "e"])).toEqual([
    " a",
    "-ship in [May]",
    "+ship in [June]",
    " b",
    "-c",
    "+d",
    "+e",
  ]);
});

test("lists too unlike to match up are replaced whole, with no item lost", () => {
  const list = (name) => Array.from({ length: 2000 }, (_, n) => name + n);
  expect(drawn(["same", ...list("a")], ["same", ...list("b")])).toEqual([
    ...["same", ...list("a")].map((text) => `-${text}`),
    ...["same", ...list("b")].map((text) => `+${text}`),
  ]);
});
