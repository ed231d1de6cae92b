import { expect, test } from "vitest";
import { hintForModel } from "./hints.ts";
import { tools } from "./tools.ts";

test.for([
  ["propose", "Drop --new or --revises.", "Drop new or revises."],
  [
    "propose",
    "Edit some files, or name commits with --base <ref> or --range <a..b>.",
    "Edit some files, or name commits with base.",
  ],
  [
    "propose",
    "Run `git fetch --unshallow`, then try again.",
    "Run `git fetch --unshallow`, then try again.",
  ],
  ["comment", "Give the line alone, without --file.", "Give the line alone, without path."],
  [
    "comment",
    'Leave those out: countersign reply 7c21 -m "…"',
    "Leave those out: comment with replyTo 7c21",
  ],
  ["remember", "Cite one that is, or name it with --path.", "Cite one that is."],
  ["remember", "`countersign show 3f9a` shows what it is.", "show with id 3f9a shows what it is."],
  [
    "search",
    "Nothing was changed. Run `countersign verify`.",
    "Nothing was changed. For your person: Run `countersign verify`.",
  ],
])("%s words the hint `%s` for a model", ([name, hint, worded]) => {
  const tool = tools.find((each) => each.name === name);
  expect(hintForModel({ code: "INVALID_INPUT", hint }, tool)).toBe(worded);
});
