import { type FSWatcher, watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

// Reading the head takes microseconds, and works on file systems that send no notifications.
const POLL_MS = 75;

/**
 * Asks until the answer is yes, and sooner after a write to the database's WAL. The first pause is
 * never cut short, so that a run of commits wakes a waiter once.
 */
export async function pollUntil(file: string, isDone: () => Promise<boolean>): Promise<void> {
  if (await isDone()) return;
  await sleep(POLL_MS);
  if (await isDone()) return;
  let pause = POLL_MS;
  let wake = () => {};
  const watcher = watchIfPossible(`${file}-wal`, () => {
    // A commit shows only once its write is synced.
    pause = 1;
    wake();
  });
  try {
    do {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => (timer = setTimeout((wake = resolve), pause)));
      clearTimeout(timer);
      pause = Math.min(pause * 1.5, POLL_MS);
    } while (!(await isDone()));
  } finally {
    watcher?.close();
  }
}

function watchIfPossible(file: string, onWrite: () => void): FSWatcher | undefined {
  try {
    return watch(file, onWrite).on("error", () => {});
  } catch {
    return undefined;
  }
}
