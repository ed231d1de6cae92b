import { setTimeout as sleep } from "node:timers/promises";
import { unlessRefused } from "./inspect.ts";
import { type FullBatch, fullBatch, times } from "./samples.ts";
import type { Trial } from "./trial.ts";

const WRITERS = 3;
const LATEST_KILL_MS = 25;

/** Keeps a process writing until SIGKILL ends it, a random time after its first acknowledgement. */
export async function crashWhileWriting({ openInChild, random }: Trial, name: string) {
  const child = await openInChild();
  const [killAfterMs, entries, contentBytes] = [random(LATEST_KILL_MS), random(20), random(40_000)];
  const acknowledged: FullBatch[] = [];
  const inFlight: FullBatch[] = [];
  let killed: Promise<void> | undefined;

  async function write(writer: number): Promise<void> {
    for (let n = 0; ; n++) {
      const batch = fullBatch(`${name} writer ${writer} batch ${n}`, 2 + entries, contentBytes);
      if (!(await unlessRefused("PROCESS_ENDED", child.append(batch)))) {
        inFlight.push(batch);
        return;
      }
      acknowledged.push(batch);
      killed ??= sleep(killAfterMs).then(child.kill);
    }
  }

  await Promise.all(times(WRITERS, write));
  if (!killed) throw new Error("The writing process ended before it acknowledged anything.");
  await killed;
  return { acknowledged, inFlight };
}
