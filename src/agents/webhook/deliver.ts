import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/errors.ts";
import type { Lease } from "../../store/log/port.ts";
import { eventsAfter } from "../../store/views/events.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { failedAgain, isDue, type Progress, readProgress, saveProgress } from "./progress.ts";
import { SEND_TIMEOUT_MS, send } from "./send.ts";
import { readWebhook, webhookName } from "./settings.ts";

const LOOK_EVERY_MS = 1_000;
const LEASE_MS = 3 * SEND_TIMEOUT_MS;

/** Delivers in the background, if a webhook is or gets set, until the returned function is called. */
export function startWebhook(workspace: Workspace, report?: (line: string) => void) {
  const stop = new AbortController();
  const { signal } = stop;
  const running = (async () => {
    let reported: string | undefined;
    while (!signal.aborted) {
      await deliverDue(workspace, signal).catch((error: unknown) => {
        if (signal.aborted || messageOf(error) === reported) return;
        reported = messageOf(error);
        report?.(`The webhook is held up: ${reported}`);
      });
      await sleep(LOOK_EVERY_MS, undefined, { signal }).catch(() => {});
    }
  })();
  return () => {
    stop.abort();
    return running;
  };
}

/** Sends events in order until none is due, and counts them. One process sends at a time. */
export async function deliverDue(workspace: Workspace, signal: AbortSignal): Promise<number> {
  const { log } = workspace.ledger;
  const holder = randomUUID();
  let lease: Lease | undefined;
  let delivered = 0;
  try {
    while (await nextDue(workspace)) {
      lease = await log.acquireLease(webhookName(workspace), holder, LEASE_MS);
      // The last holder may have sent it since we looked.
      const due = lease && (await nextDue(workspace));
      if (!due) break;
      const { webhook, progress, event } = due;
      const error = await send(workspace, webhook, event, signal);
      const reached: Progress = error
        ? { ...progress, failure: failedAgain(progress, event.id, error) }
        : { position: event.position };
      await saveProgress(workspace, reached, lease);
      if (error) break;
      delivered++;
    }
    return delivered;
  } finally {
    if (lease) await log.releaseLease(lease);
  }
}

async function nextDue(workspace: Workspace) {
  const webhook = await readWebhook(workspace);
  if (!webhook) return undefined;
  const progress = await readProgress(workspace);
  if (!isDue(progress)) return undefined;
  const [event] = eventsAfter(await workspace.db.refresh(), progress.position, 1, webhook.types);
  return event && { webhook, progress, event };
}
