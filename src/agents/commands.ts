import * as z from "zod";
import { command, customCommand, group } from "../store/workspace/command.ts";
import { invoke } from "../store/workspace/operation.ts";
import { clientNames, clients } from "./clients/index.ts";
import { INSTRUCTIONS } from "./guidance.ts";
import { renderWebhook } from "./print.ts";
import * as webhook from "./webhook/operations.ts";

// Every session pays for these, and the agent can ask for more.
const HOOK_TOKENS = 1_500;

export default [
  customCommand("hook <client>", "Print context for a client's session-start hook", {
    example: "codex",
    fields: { client: z.enum(clientNames) },
    async run(session, { client }) {
      const { giveContext } = await import("./context/packages.ts");
      const caller = { ...(await session.caller()), actor: `agent:${client}` };
      const { text } = await invoke(giveContext, caller, { budget: HOOK_TOKENS });
      const context = `${INSTRUCTIONS}\n\n${text}`;
      process.stdout.write(
        `${JSON.stringify(clients[client].write({ type: "start" }, { context }))}\n`,
      );
    },
  }),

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
