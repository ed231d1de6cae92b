import { describe, expect, test } from "vitest";
import { bundleSource } from "../../../../test/support/source.js";
import { sqliteHooks } from "../../../../test/support/sqlite-engine.js";
import { flaws, open, openFlawed } from "../../../../test/support/sqlite-logs.js";
import { conformanceCases } from "../../log/conformance/suite.ts";

const moduleUrl = await bundleSource("test/support/sqlite-logs.js");
const sqlite = { ...sqliteHooks, open, moduleUrl };
const seed = Number(process.env.CONFORMANCE_SEED ?? 1);

describe(`the SQLite engine, with seed ${seed}`, () => {
  for (const { name, skip, run } of conformanceCases(sqlite, { seed }))
    test.skipIf(skip)(name, run);
});

describe("the suite catches an engine that breaks promise", () => {
  // The case that must catch each flaw, so that none is caught by accident.
  const catchers = {
    1: "another fact under a stored key",
    2: "one is stored, across processes",
    3: "replace, straight at the engine",
    4: "survives SIGKILL",
    5: "a failure at any step",
    6: "one wins, across processes",
    7: "misses nothing, in one process",
    8: "entries come back exactly",
    10: "fenced out",
  };

  test.for(Object.keys(flaws))("%s", async (flaw) => {
    const broken = {
      ...sqliteHooks,
      open: (place) => openFlawed(flaw, place),
      moduleUrl: `${moduleUrl}?${new URLSearchParams({ flaw })}`,
    };
    const catcher = conformanceCases(broken).find(
      ({ promise, name }) => promise === Number.parseInt(flaw) && name.includes(catchers[promise]),
    );
    await expect(catcher.run()).rejects.toMatchObject({ code: "ERR_ASSERTION" });
  });
});

test("an engine with one process per store skips races between processes, but no promise", () => {
  const cases = conformanceCases({ ...sqlite, oneProcessPerStore: true });
  const kept = cases.filter(({ skip }) => !skip);
  expect(cases.find(({ name }) => name.endsWith("across processes")).skip).toMatch(/one process/);
  expect(kept.filter(({ name }) => name.endsWith("across processes"))).toEqual([]);
  expect(kept.some(({ name }) => name.includes("SIGKILL"))).toBe(true);
  expect([...new Set(kept.map(({ promise }) => promise))]).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 10]);
});
