import { expect, test } from "vitest";
import { buildProgram } from "../program.ts";
import { ProcessSession } from "../session.ts";
import { candidatesFor } from "./candidates.ts";

test.for([
  ["rej", "reject"],
  ["-C inbox --json doc", "doc doctor"],
  ["doc h", "history"],
  ["doc show 7c1e --r", "--raw"],
  ["inbox --j", "--json"],
  ["comment 3f9a --side ", "before after"],
  ["comment 3f9a --side=b", "--side=before"],
  ["comment 3f9a -m --side ", ""],
  ["store mode ", "ephemeral shared"],
  ["store mode shared ", ""],
  ["setup codex cu", "cursor"],
  ["policy set notes --accept state m", "memory"],
  ["receipt 5e21 ", ""],
  ["check 3f9a -- npm --", ""],
  ["ingest ", ""],
])("Tab after `%s` offers `%s`", async ([line, offered]) => {
  const words = line.split(" ");
  const program = await buildProgram(words.slice(0, -1), new ProcessSession());
  expect(
    candidatesFor(program, words)
      .map(({ word }) => word)
      .join(" "),
  ).toBe(offered);
});
