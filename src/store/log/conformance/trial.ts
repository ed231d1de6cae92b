import { sha256 } from "../../../base/hash.ts";
import type { Log } from "../port.ts";
import { type ChildLog, childFor } from "./child.ts";
import type { Engine } from "./engine.ts";

const RIVALS = 4;

/** One way of trying to break a promise. */
export interface Attempt {
  name: string;
  /** Whether several processes hold the store open at once. */
  sharesStore?: boolean;
  run: (trial: Trial) => Promise<void>;
}

/** A fresh store, and the ways to reach it. Whatever is opened here is closed afterwards. */
export interface Trial {
  engine: Engine;
  place: string;
  open: () => Promise<Log>;
  openInChild: () => Promise<ChildLog>;
  /** A seeded whole number from 0 up to, but not including, `bound`. */
  random: (bound: number) => number;
}

export async function runTrial(engine: Engine, seed: number, run: Attempt["run"]): Promise<void> {
  const place = await engine.newPlace();
  const cleanUps: (() => Promise<void>)[] = [];
  let draws = 0;
  let hasPassed = false;
  try {
    await run({
      engine,
      place,
      async open() {
        const log = await engine.open(place);
        cleanUps.push(() => log.close());
        return log;
      },
      async openInChild() {
        const child = childFor(engine.moduleUrl);
        cleanUps.push(() => (hasPassed ? child.dismiss() : child.kill()));
        await child.open(place);
        return child;
      },
      random: (bound) => Number.parseInt(sha256(`${seed} ${draws++}`).slice(0, 8), 16) % bound,
    });
    hasPassed = true;
  } finally {
    await Promise.allSettled(cleanUps.map((cleanUp) => cleanUp()));
  }
}

/** An attempt that needs one open log and nothing else. */
export function alone(name: string, run: (log: Log, trial: Trial) => Promise<void>): Attempt {
  return { name, run: async (trial) => run(await trial.open(), trial) };
}

export type Rival = Pick<Log, "append" | "acquireLease">;

/** The same race twice: among callers of one log, then among processes that create the store. */
export function racing(
  name: string,
  run: (rivals: Rival[], log: Log, trial: Trial) => Promise<void>,
): Attempt[] {
  return [
    alone(`${name}, in one process`, (log, trial) =>
      run(
        Array.from({ length: RIVALS }, () => log),
        log,
        trial,
      ),
    ),
    {
      name: `${name}, across processes`,
      sharesStore: true,
      async run(trial) {
        const rivals = await Promise.all(Array.from({ length: RIVALS }, trial.openInChild));
        await run(rivals, await trial.open(), trial);
      },
    },
  ];
}
