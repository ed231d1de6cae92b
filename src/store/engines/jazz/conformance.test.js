import { describe, expect, test } from "vitest";
import { jazzEngine, lacksJazz } from "../../../../test/support/jazz.js";
import { conformanceCases } from "../../log/conformance/suite.ts";

const seed = Number(process.env.CONFORMANCE_SEED ?? 1);
const cases = conformanceCases(await jazzEngine(), { seed });

// The cases in which processes share a store cannot run on a folder: server.test.js has them.
describe.skipIf(lacksJazz)(`the Jazz engine in a folder, with seed ${seed}`, () => {
  for (const { name, run } of cases.filter(({ skip }) => !skip)) {
    if (name.endsWith("straight at the engine, is refused")) {
      test(`NOT KEPT, as Jazz checks no permission for a store's owner: ${name}`, () =>
        expect(run()).rejects.toThrow("at 1 went through"));
    } else test(name, run);
  }
});
