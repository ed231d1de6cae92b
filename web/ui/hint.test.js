import { expect, test } from "vitest";
import { hintForPage } from "./hint.ts";

test.for([
  ['Answer it first: countersign answer b04e -m "…"', "Answer it first."],
  [
    "Read revision 91d0 (`countersign diff 91d0`), then decide.",
    "Read revision 91d0, then decide.",
  ],
  ["Nothing was changed. `countersign state refresh 3f9a` makes it again.", "Nothing was changed."],
  [
    "Settle them in the workbench, or in the text that `countersign doc merge 7c1e --print` gives.",
    "Settle them in the workbench.",
  ],
  ["Run `countersign verify`.", "Run `countersign verify`."],
])("a page words the hint `%s` without commands that it could run", ([hint, worded]) => {
  expect(hintForPage(hint)).toBe(worded);
});
