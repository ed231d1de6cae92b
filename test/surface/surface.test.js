import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { collectSurface } from "./collect.js";
import { REFERENCE, referenceOf } from "./reference.js";
import { breaksSince, FROZEN, readSnapshots, snapshotsOf } from "./snapshots.js";

let surface;
beforeAll(async () => {
  surface = await collectSurface();
});

test("nothing in the frozen surface is gone or narrowed", () => {
  const advice =
    "Keep these, or give their upgrade steps in CHANGELOG.md and run `npm run surface`";
  expect(breaksSince(readSnapshots(FROZEN), snapshotsOf(surface)), advice).toEqual([]);
});

test("all that has been added to the surface is recorded", () => {
  const recorded = readSnapshots(FROZEN);
  const added = Object.entries(snapshotsOf(surface)).flatMap(([file, lines]) => {
    const known = new Set(recorded[file]);
    return lines.filter((line) => !known.has(line));
  });
  const advice = "The surface has grown. Run `npm run surface`";
  expect(added, advice).toEqual([]);
});

test("the JSON of every command is known", () => {
  const unknown = surface.commands.filter(
    ({ runs, prints }) => runs && !prints.schema && prints.operations.length === 0,
  );
  // One prints text, and two speak a client's protocol.
  expect(unknown.map(({ name }) => name).sort()).toEqual(["help", "hook", "mcp"]);
});

test("the reference is up to date", () => {
  for (const [file, text] of Object.entries(referenceOf(surface)))
    expect(readFileSync(join(REFERENCE, file), "utf8"), "Run `npm run reference`").toBe(text);
});
