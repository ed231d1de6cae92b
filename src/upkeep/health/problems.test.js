import { expect, test } from "vitest";
import { listProblems } from "./problems.ts";

test("a flood of one problem is counted, and hides no other", () => {
  const list = { problems: [], unlisted: 0 };
  const flood = Array.from({ length: 600 }, () => ({ code: "EVENT_ALTERED" }));
  for (const found of [flood, flood, [...flood, { code: "CONTENT_MISSING" }]])
    listProblems(list, found);
  expect([list.problems.length, list.unlisted]).toEqual([1_001, 800]);
  expect(list.problems.at(-1).code).toBe("CONTENT_MISSING");
});
