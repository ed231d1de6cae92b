import { expect, test } from "vitest";
import { scratchFolder } from "../support/folders.js";
import { excusesIn } from "./excuses.js";
import { readSnapshots, record } from "./snapshots.js";

const manual = "`doc run --runner --wait` gives `status` and `items`, or `STALE_BASE`.";
const before = [
  "countersign doc run in --runner?: string",
  "countersign doc run in --wait?: switch",
  "doc.run out items[].rank: integer",
  "doc.run out status: string",
  "STALE_BASE is a code",
];
const without = (word) => before.filter((line) => !line.includes(word));
const unreleased = (text) => `# Changelog\n\n## Unreleased\n\n${text}\n\n## 0.1.0\n`;

function recorded(after, changelog) {
  const folder = scratchFolder();
  record(folder, { "a.txt": before });
  record(folder, { "a.txt": after }, excusesIn({ changelog, manual }));
  return readSnapshots(folder)["a.txt"];
}

test.for([
  ["--runner", "- `doc run` picks the runner.\n  Upgrade: leave out `--runner`."],
  ["status", "- `doc.run` has no `status`. **Upgrade:** call `wait`."],
  ["STALE_BASE", "- A moved base is merged. Upgrade: do not expect `STALE_BASE`."],
])("%s may go with its upgrade step", ([word, entry]) => {
  expect(recorded(without(word), unreleased(entry))).toEqual(without(word));
});

test("a field that the manual never showed may go with no step", () => {
  const after = [...without("rank"), "doc.run out items[]: object"];
  expect(recorded(after, "")).toEqual(after);
});

test.for([
  ["no entry", ""],
  ["an entry with no step", unreleased("- `doc run` has no `--runner`.")],
  ["the step of another flag", unreleased("- Upgrade: drop `--wait` from `doc run`.")],
  ["the step of another command", unreleased("- Upgrade: drop `--runner` from `state review`.")],
  ["a step in the next entry", unreleased("- `doc run` has no `--runner`.\n- Upgrade: restart.")],
  ["a step of an earlier release", `${unreleased("")}\n- Upgrade: drop \`doc run --runner\`.`],
])("a flag that the manual showed may not go with %s", ([, changelog]) => {
  expect(() => recorded(without("--runner"), changelog)).toThrow("--runner is gone");
});

test("a new required field needs a step, though no manual has shown it", () => {
  const after = [...before, "countersign doc run in --budget: integer"];
  expect(() => recorded(after, "")).toThrow("--budget is newly required");
  expect(recorded(after, unreleased("- Upgrade: give `doc run` a `--budget`."))).toEqual(after);
});
