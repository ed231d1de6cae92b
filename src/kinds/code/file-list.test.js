import { expect, test } from "vitest";
import { sealTree } from "../../store/ledger/content.ts";
import { readFileList, storeFileList } from "./file-list.ts";

test("a file list reads back whole, and shares all but a few nodes with the one before", async () => {
  const nodes = new Map();
  const store = (node) => {
    const { ref } = sealTree(node);
    nodes.set(ref, node);
    return ref;
  };
  const files = Array.from({ length: 1000 }, (_, n) => ({ path: `file-${1000 + n}` }));
  storeFileList(files, store);
  const before = nodes.size;
  expect(before).toBeGreaterThan(10);

  const longer = [{ path: "a new first file" }, ...files];
  const root = storeFileList(longer, store);
  expect(nodes.size - before).toBe(2);
  expect(await readFileList({ json: async (ref) => nodes.get(ref) }, root)).toEqual(longer);
});
