import { expect, test } from "vitest";
import { notebook } from "../../../../test/support/notebook.js";
import { numbered, openBranch } from "../../../../test/support/rounds.js";
import { refusal } from "../../../../test/support/store.js";
import { inReadingOrder } from "./order.ts";
import { withWhitespaceOf } from "./whitespace.ts";

const BLOCK = "first(step);\nsecond(step);\nthird(step);\n";

test("source precedes its tests, and generated files come last", () => {
  const paths = [
    "lib/Pay.java",
    "lib/PayTest.java",
    "lib/pay.ts",
    "lib/pay.test.js",
    "lib/zone.py",
    "lib/test_zone.py",
    "web/a.ts",
    "main.go",
    "main_test.go",
    "test/a.js",
    "a.lock",
  ];
  const files = paths.toSorted().map((path) => ({ path, generated: path === "a.lock" }));
  expect(inReadingOrder(files).map(({ path }) => path)).toEqual(paths);
});

test("joined words and a no-break space are more than whitespace, and no line is renumbered", () => {
  expect(withWhitespaceOf("a b\nc d\n e=1\r\n", "ab\nc\u00a0d\ne = 1\n")).toEqual({
    before: "a b\nc d\ne = 1\n",
    hidden: 1,
  });
  expect(withWhitespaceOf("a\nb\n", "a")).toEqual({ before: "a\nb\n", hidden: 0 });
});

test("a brief diff leaves out whitespace and outputs, and names what moved", async () => {
  const { propose, person } = await openBranch({
    "a.test.js": "one\n",
    "a.ts": BLOCK + numbered(),
    "b [1].ts": "b\n",
    "plot.ipynb": notebook("x = 1", "NOISE 1"),
    "spaces.txt": "a\n",
  });
  const { proposalId: proposal } = await propose({
    "a.lock": "lock\n",
    "a.test.js": "two\n",
    "a.ts": numbered({ 9: "  line 9", 20: "twenty" }),
    "b [1].ts": `b\n${BLOCK}`,
    "plot.ipynb": notebook("x = 2", "NOISE 2"),
    "spaces.txt": "a \n",
  });
  const { patch } = await person("diff", { proposal, brief: true });
  expect(patch.match(/(?<=^\+\+\+ b\/)[^\t\n]+/gm)).toEqual([
    "a.ts",
    "a.test.js",
    "b [1].ts",
    "plot.ipynb",
    "a.lock",
  ]);
  expect(patch).toMatch(/^\+twenty$[^]*^-x = 1\n\+x = 2$/m);
  expect(patch).not.toMatch(/NOISE|^\+ +line 9/m);
  expect((await person("diff", { proposal })).patch).toMatch(/^\+ +line 9[^]*NOISE/m);
  expect((await person("code.moves", { revision: proposal })).moves).toEqual([
    {
      before: { path: "a.ts", lines: { start: 1, end: 3 } },
      after: { path: "b [1].ts", lines: { start: 2, end: 4 } },
      reindented: false,
    },
  ]);
});

test("a comment on a file that did not change follows it into the change, and can be applied", async () => {
  const { propose, person, agent } = await openBranch();
  const { proposalId: proposal } = await propose({ "b.txt": "B\n" });
  expect(await person("code.unchanged", { revision: proposal })).toEqual({ paths: ["a.txt"] });
  const at = { proposal, message: "This too", line: 5 };
  const { commentId } = await person("comment", { ...at, path: "a.txt", suggestion: "five" });
  for (const path of ["none.txt", "."])
    expect(await refusal(person("comment", { ...at, path }))).toMatch(/NOT_FOUND|INVALID_INPUT/);
  const placed = async () => (await person("proposal", { id: proposal })).comments[0];

  await propose({ "b.txt": "BB\n" });
  expect(await placed()).toMatchObject({ quote: "line 5", current: { lines: { start: 5 } } });
  await propose({ "a.txt": `top\n${numbered()}` });
  expect(await placed()).toMatchObject({ current: { path: "a.txt", lines: { start: 6 } } });
  expect(await agent("apply", { comment: commentId })).toMatchObject({ lines: { start: 6 } });
});
