import { createHmac } from "node:crypto";
import { basename } from "node:path";
import * as z from "zod";
import { messageOf } from "../../base/errors.ts";
import { fetchOutside, whyUnanswered } from "../../base/fetch.ts";
import { sha256 } from "../../base/hash.ts";
import { summarize } from "../../evidence/stream/log.ts";
import { asOnlyWorker, pause } from "../../runners/lease.ts";
import { readCursor, writeCursor } from "../../store/log/cursors.ts";
import type { Lease } from "../../store/log/port.ts";
import { eventsAfter } from "../../store/views/events.ts";
import { homePath, readSettings } from "../../store/workspace/home.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";

export const SECRET_PREFIX = "whsec_";
const LOOK_EVERY_MS = 1_000;
const SEND_TIMEOUT_MS = 10_000;
/** The pause before each retry. After the last, delivery stops until a person resumes it. */
const BACKOFF_SECONDS = [1, 5, 30, 120, 600];

export const webhook = z.object({
  url: z
    .url({ protocol: /^https?$/, error: "must be an http or https address" })
    .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), "must not hold a user name or password"),
  secret: z
    .string()
    .regex(/^whsec_[A-Za-z0-9+/]{32,}=*$/, "must be whsec_ and 24 or more bytes in base64"),
  types: z.array(z.string()).min(1),
});

export const failure = z.object({
  eventId: z.string(),
  attempts: z.int(),
  error: z.string(),
  retryAt: z.string().nullable().describe("Null once the retries are used up"),
});

/** Events up to `position` are delivered. A failure is that of the next one. */
type Progress = { position: number; failure?: z.output<typeof failure> };

/** Names the settings, the cursor and the lease. Each user of a shared store has their own. */
function nameOf({ place }: Workspace): string {
  return `webhook-${sha256(JSON.stringify([place.store, homePath()])).slice(0, 16)}`;
}

/** A store's webhook lives in the user's own folder, so nothing that is pulled can redirect it. */
export const fileOf = (workspace: Workspace) => homePath("webhooks", `${nameOf(workspace)}.json`);

export const readWebhook = (workspace: Workspace) => readSettings(fileOf(workspace), webhook);

export async function readProgress(workspace: Workspace): Promise<Progress> {
  return (await readCursor<Progress>(workspace.ledger.log, nameOf(workspace))) ?? { position: 0 };
}

export function saveProgress(workspace: Workspace, progress: Progress, lease?: Lease) {
  return writeCursor(workspace.ledger.log, nameOf(workspace), progress, lease);
}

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
      await pause(LOOK_EVERY_MS, signal);
    }
  })();
  return () => {
    stop.abort();
    return running;
  };
}

/** Sends events in order until none is due, and counts them. One process sends at a time. */
export async function deliverDue(workspace: Workspace, signal: AbortSignal): Promise<number> {
  if (!(await nextDue(workspace))) return 0;
  let delivered = 0;
  await asOnlyWorker(workspace, nameOf(workspace), async (lease) => {
    // The last holder may have sent it since we looked.
    for (let due = await nextDue(workspace); due; due = await nextDue(workspace)) {
      const { progress, event } = due;
      const error = await send(workspace, due, signal);
      if (error) return saveProgress(workspace, failedAgain(progress, event.id, error), lease);
      await saveProgress(workspace, { position: event.position }, lease);
      delivered++;
    }
  });
  return delivered;
}

type Due = NonNullable<Awaited<ReturnType<typeof nextDue>>>;

async function nextDue(workspace: Workspace) {
  const settings = await readWebhook(workspace);
  if (!settings) return undefined;
  const progress = await readProgress(workspace);
  const retryAt = progress.failure?.retryAt;
  if (retryAt === null || (retryAt && Date.parse(retryAt) > Date.now())) return undefined;
  const [event] = eventsAfter(await workspace.db.refresh(), progress.position, 1, settings.types);
  return event && { ...settings, progress, event };
}

function failedAgain({ position, failure }: Progress, eventId: string, error: string): Progress {
  const earlier = failure?.attempts ?? 0;
  const seconds = BACKOFF_SECONDS[earlier];
  const retryAt = seconds ? new Date(Date.now() + seconds * 1000).toISOString() : null;
  return { position, failure: { eventId, attempts: earlier + 1, error, retryAt } };
}

/** Posts one event, signed as Standard Webhooks describes. Returns why it failed, if it did. */
async function send(workspace: Workspace, { url, secret, event }: Due, signal: AbortSignal) {
  const data = { ...(await summarize(workspace, event)), project: basename(workspace.place.root) };
  const body = JSON.stringify({ type: event.type, timestamp: event.occurredAt, data });
  const sentAt = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", Buffer.from(secret.slice(SECRET_PREFIX.length), "base64"))
    .update(`${event.id}.${sentAt}.${body}`)
    .digest("base64");

  const timeout = AbortSignal.timeout(SEND_TIMEOUT_MS);
  try {
    const response = await fetchOutside(url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        "webhook-id": event.id,
        "webhook-timestamp": sentAt,
        "webhook-signature": `v1,${signature}`,
      },
      body,
      // Events go to the address that the user gave, and nowhere else.
      redirect: "manual",
      signal: AbortSignal.any([signal, timeout]),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `HTTP ${response.status}`;
  } catch (error) {
    signal.throwIfAborted();
    return timeout.aborted ? "no answer in time" : whyUnanswered(error) || "no connection";
  }
}
