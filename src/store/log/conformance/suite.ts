import type { Engine } from "./engine.ts";
import { atomicity } from "./promises/atomicity.ts";
import { cursorsAndLeases } from "./promises/cursors-and-leases.ts";
import { durability } from "./promises/durability.ts";
import { fidelity } from "./promises/fidelity.ts";
import { guards } from "./promises/guards.ts";
import { identity } from "./promises/identity.ts";
import { immutability } from "./promises/immutability.ts";
import { order } from "./promises/order.ts";
import { races } from "./promises/races.ts";
import { runTrial } from "./trial.ts";

export interface ConformanceCase {
  /** The number of the promise in the log port. */
  promise: number;
  name: string;
  /** Why the case cannot run on this engine. */
  skip?: string;
  run: () => Promise<void>;
}

const PROMISES = [
  [1, identity],
  [2, races],
  [3, immutability],
  [4, durability],
  [5, atomicity],
  [6, guards],
  [7, order],
  [8, fidelity],
  [10, cursorsAndLeases],
] as const;

/**
 * The cases that try to break each promise of the log port, for any test runner to run one at a
 * time. The seed picks batch sizes and the moments of crashes.
 */
export function conformanceCases(engine: Engine, { seed = 1 } = {}): ConformanceCase[] {
  return PROMISES.flatMap(([promise, attempts]) =>
    attempts.map(({ name, sharesStore, run }) => ({
      promise,
      name: `promise ${promise}: ${name}`,
      ...(sharesStore && engine.oneProcessPerStore && { skip: "one process per store" }),
      run: () => runTrial(engine, seed, run),
    })),
  );
}
