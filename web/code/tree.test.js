import { expect, test } from "vitest";
import { comparePaths } from "../../src/kinds/code/brief/order.ts";
import { treeRows } from "./tree.ts";

const paths = ["a.txt", "src/z.ts", "src/zone/b.ts", "docs/deep/er/c.md", "src.ts"].sort(
  comparePaths,
);
const outline = (closed) =>
  treeRows(paths, new Set(closed)).map(({ name, depth }) => "  ".repeat(depth) + name);

test("folders come first, and a chain of lone folders is one row", () => {
  expect(outline([])).toEqual([
    "docs/deep/er/",
    "  c.md",
    "src/",
    "  zone/",
    "    b.ts",
    "  z.ts",
    "a.txt",
    "src.ts",
  ]);
});

test("a closed folder hides all that is in it", () => {
  expect(outline(["src/"])).toEqual(["docs/deep/er/", "  c.md", "src/", "a.txt", "src.ts"]);
});
