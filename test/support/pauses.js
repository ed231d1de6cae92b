import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { onTestFinished } from "vitest";

const SHORTEST_BACKOFF_MS = 250;

/** Until the test ends, a backoff is over at once. Returns the milliseconds that each asked for. */
export function skipBackoffs() {
  const { setTimeout: sleep } = timers;
  const asked = [];
  const install = (setTimeout) => {
    timers.setTimeout = setTimeout;
    syncBuiltinESMExports();
  };
  install((ms, ...rest) => sleep(ms >= SHORTEST_BACKOFF_MS && asked.push(ms) ? 0 : ms, ...rest));
  onTestFinished(() => install(sleep));
  return asked;
}
