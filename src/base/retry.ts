import { rename } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { CountersignError, hasCode } from "./errors.ts";
import { limits } from "./limits.ts";

const LONGEST_PAUSE_MS = 50;

/** Repeats `attempt` while another writer is in its way, with a jittered backoff and a cap. */
export async function whileContended<T>(
  isContention: (error: unknown) => boolean,
  attempt: () => T | Promise<T>,
): Promise<T> {
  const deadline = performance.now() + limits.lockWaitMs;
  for (let pause = 1; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await attempt();
    } catch (cause) {
      if (!isContention(cause)) throw cause;
      if (performance.now() > deadline) {
        throw new CountersignError(
          "STORE_BUSY",
          `Another writer held the store for more than the limit of ${limits.lockWaitMs / 1000} s.`,
          "Nothing was written. Try again; if it repeats, end the process that holds the store open.",
          { cause },
        );
      }
      await sleep(pause * Math.random());
    }
  }
}

/** Retries, since Windows refuses a rename while another process reads the target. */
export function renameOver(from: string, to: string): Promise<void> {
  const isRead = (error: unknown) =>
    process.platform === "win32" && hasCode(error, "EPERM", "EBUSY");
  return whileContended(isRead, () => rename(from, to));
}
