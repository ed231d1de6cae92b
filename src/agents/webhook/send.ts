import { createHmac } from "node:crypto";
import { basename } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { fetchOutside } from "../../base/fetch.ts";
import { summarize } from "../../evidence/stream/log.ts";
import type { PlacedEvent } from "../../store/views/view.ts";
import type { Workspace } from "../../store/workspace/workspace.ts";
import { SECRET_PREFIX, type Webhook } from "./settings.ts";

export const SEND_TIMEOUT_MS = 10_000;

/** Posts one event, signed as Standard Webhooks describes. Returns why it failed, if it did. */
export async function send(
  workspace: Workspace,
  { url, secret }: Webhook,
  event: PlacedEvent,
  signal: AbortSignal,
): Promise<string | undefined> {
  const data = { ...(await summarize(workspace, event)), project: basename(workspace.place.root) };
  const body = JSON.stringify({ type: event.type, timestamp: event.occurredAt, data });
  const sentAt = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", Buffer.from(secret.slice(SECRET_PREFIX.length), "base64"))
    .update(`${event.id}.${sentAt}.${body}`)
    .digest("base64");

  const timeUp = new AbortController();
  const timer = setTimeout(() => timeUp.abort(new Error("no answer in time")), SEND_TIMEOUT_MS);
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
      signal: AbortSignal.any([signal, timeUp.signal]),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `HTTP ${response.status}`;
  } catch (error) {
    signal.throwIfAborted();
    return messageOf((error instanceof Error && error.cause) || error) || "no connection";
  } finally {
    clearTimeout(timer);
  }
}
