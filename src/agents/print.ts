import { shortId } from "../base/ids.ts";
import { type Lines, next, paint, plural } from "../base/terminal.ts";
import type { WebhookStatus } from "./webhook/operations.ts";

export function renderWebhook({ state, origin, types, pending, failure }: WebhookStatus): Lines {
  if (state === "off") return ["No webhook is set.", next("webhook set <url>")];
  const tone = { ok: paint.good, retrying: paint.warning, failed: paint.bad }[state];
  return [
    `${tone(state)}  ${origin}  ${plural(pending, "event")} pending  ${paint.faint(types.join(", "))}`,
    failure &&
      `Event ${shortId(failure.eventId)} failed ${plural(failure.attempts, "time")}: ${failure.error}`,
    failure?.retryAt && `The next try is due at ${failure.retryAt}.`,
    state === "failed"
      ? "Nothing more is sent until you deliver it, or give it up with --skip."
      : "Events are sent while a workbench or an MCP server runs.",
    pending > 0 && next("webhook deliver"),
  ];
}
