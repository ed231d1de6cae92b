import { expect, test } from "vitest";
import { citeGiven } from "../../src/kinds/facts/citation.ts";
import { CodeTree } from "../../src/kinds/facts/code-tree.ts";
import { storeWithDocument } from "../support/documents.js";
import { repository } from "../support/folders.js";
import { fuzz } from "./mutate.js";

test("a citation quotes lines of its file, or is refused", async () => {
  const { root } = repository({ "src/pay.ts": "one\ntwo\nthree\n" });
  const tree = new CodeTree(root);
  const codes = await fuzz(["src/pay.ts", "src/pay.ts:2", "./src/pay.ts#L1-L3"], async (bytes) => {
    const { path, quote } = await citeGiven(tree, root, String(bytes));
    expect([path, "one\ntwo\nthree".includes(quote)]).toEqual(["src/pay.ts", true]);
  });
  expect(codes).toEqual(["INVALID_INPUT", "NOT_FOUND"]);
});

test("a search takes any input as text", async () => {
  const { agent } = await storeWithDocument();
  const samples = ['"ship on" Friday*', "a.b() foo-bar", "数据库 迁移", "words: NOT (team)"];
  const search = (bytes) => agent("search", { text: String(bytes).slice(0, 1_000) });
  expect(await fuzz(samples, search, 200)).toEqual([]);
});

test("a point in time is understood or refused", async () => {
  const { person } = await storeWithDocument();
  const { revisionId } = await person("state.propose", { id: "launch", set: { summary: "Soon" } });
  await person("decide", { revision: revisionId, value: "accepted" });
  const read = (bytes) =>
    Promise.all([
      person("state.show", { id: "launch", at: String(bytes) }),
      person("log", { since: String(bytes) }),
    ]);
  expect(await fuzz(["2999-04-28", "2999-04-28T16:05:00+02:00"], read, 150)).toContain(
    "INVALID_INPUT",
  );
});
