import { describe, expect, test, vi } from "vitest";
import { operationNamed } from "../../src/doors/operations/registry.ts";
import { KINDS } from "./requests.js";
import { simulate } from "./simulate.js";
import { SCRIPT, sweep } from "./sweep.js";

test("the store agrees with the model through races, faults, crashes and clock jumps", async () => {
  const story = await simulate({ seed: 1, steps: 40 });
  const moves = new Set(story.map(({ move }) => move.split(" ")[0]));
  expect([...moves].sort().join(" ")).toBe("clock crash duel fault race repeat request retry");
});

test("a seed tells the same story twice", async () => {
  expect(await simulate({ seed: 2, steps: 10 })).toEqual(await simulate({ seed: 2, steps: 10 }));
});

test("the sweep sends every kind of request", () => {
  expect(new Set(SCRIPT.map(({ kind }) => kind))).toEqual(new Set(Object.keys(KINDS)));
});

test.for(["before", "after"])(
  "a fault %s any storage call leaves all or nothing, says so, and is safe to retry",
  { timeout: 300_000 },
  async (how) => {
    expect(await sweep(how)).toBeGreaterThan(5 * SCRIPT.length);
  },
);

describe("it catches, and gives the seed of,", () => {
  const appending = (change) => (log) => ({ ...log, append: (batch) => log.append(change(batch)) });
  const FLAWS = {
    "a log that ignores guards": appending((batch) => ({ ...batch, guard: undefined })),
    "a log that stores part of a batch": appending((batch) => ({
      ...batch,
      entries: batch.entries.slice(0, 1),
    })),
  };

  test.for(Object.keys(FLAWS))("%s", async (name) => {
    await expect(simulate({ seed: 4, steps: 60, flaw: FLAWS[name] })).rejects.toThrow(
      /^Seed 4 failed/,
    );
  });

  test("a rule that takes every question as advisory", async ({ onTestFinished }) => {
    const ask = operationNamed("ask");
    const { run } = ask;
    const broken = vi
      .spyOn(ask, "run")
      .mockImplementation((call, input) => run(call, { ...input, advisory: true }));
    onTestFinished(() => broken.mockRestore());
    await expect(simulate({ seed: 4, steps: 60 })).rejects.toThrow(/^Seed 4 failed/);
  });
});
