import { command, group } from "../store/workspace/command.ts";
import { renderWebhook } from "./print.ts";
import * as webhook from "./webhook/operations.ts";

export default [
  group("webhook", "Post new events to an address of yours"),

  command("webhook status", webhook.webhookStatus, {
    print: renderWebhook,
    failed: ({ state }) => state === "failed",
  }),

  command("webhook set <url>", webhook.setWebhook, {
    example: "https://example.com/hook",
    flags: { types: "--type <type...>" },
    stdin: ["secret"],
    run: (session, input) =>
      session.run(webhook.setWebhook, { ...input, secret: input.secret?.trim() }),
    print: (result) => [`Signing secret: ${result.secret}`, ...renderWebhook(result)],
  }),

  command("webhook deliver", webhook.deliverWebhook, {
    print: (status) => [`Delivered ${status.delivered}.`, ...renderWebhook(status)],
    failed: ({ failure }) => Boolean(failure),
  }),

  command("webhook remove", webhook.removeWebhook, { print: renderWebhook }),
];
