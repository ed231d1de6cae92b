import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { onTestFinished } from "vitest";

const SHORTEST_BACKOFF_MS = 250;

/** Until the test ends, a backoff is over at once. Returns the milliseconds that each asked for. */
export function skipBackoffs() {
  const { setTimeout: sleep } = timers;
  const asked = [];
  const use = (setTimeout) => {
    timers.setTimeout = setTimeout;
    syncBuiltinESMExports();
  };
  use((ms, ...rest) => sleep(ms >= SHORTEST_BACKOFF_MS && asked.push(ms) ? 0 : ms, ...rest));
  onTestFinished(() => use(sleep));
  return asked;
}
