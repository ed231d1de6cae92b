import { basename } from "node:path";
import * as z from "zod";
import { command, customCommand, group, optional } from "../store/workspace/command.ts";
import { invoke } from "../store/workspace/operation.ts";
import { findPlace } from "../store/workspace/place.ts";
import { INSTRUCTIONS } from "./guidance.ts";
import { describeEdit, renderEdits, renderSetup, renderWebhook } from "./print.ts";
import { applyRemoval, applySetup } from "./setup/apply.ts";
import { clientNames, clients, hookOutput } from "./setup/clients.ts";
import { clientNamed, findClients } from "./setup/find-clients.ts";
import { findLauncher } from "./setup/launcher.ts";
import { planRemoval, planSetup } from "./setup/plan.ts";
import * as webhook from "./webhook/operations.ts";

// Every session pays for these, and the agent can ask for more.
const HOOK_TOKENS = 1_500;

export default [
  customCommand("setup [clients...]", "Connect this project's coding agents", {
    example: "codex",
    fields: {
      clients: z.array(z.enum(clientNames)).optional().describe("By default, those that are found"),
      remove: optional.boolean("Undo it"),
      hooks: z.boolean().default(true).describe("Do not give context at the start of a session"),
      dryRun: optional.boolean("Only show what would change"),
    },
    async run(session, { clients: named = [], remove, hooks = true, dryRun }) {
      const { root, store } = await findPlace(session.cwd, session.flags.store);
      const launcher = findLauncher(root, process.argv[1] ?? "");
      if (session.flags.store) launcher.words.push("--store", store);
      const chosen =
        named.length > 0
          ? [...new Set(named.map(clientNamed))]
          : remove
            ? clientNames
            : findClients(root);
      const edits = remove
        ? await planRemoval(root, chosen)
        : await planSetup(root, { clients: chosen, launcher: launcher.words, hooks });

      const changes = edits.map(describeEdit);
      const applied = edits.length > 0 && !dryRun;
      if (applied) {
        const titles = chosen.map((name) => clients[name].title).join(", ");
        const heading = `${remove ? "To remove" : `For ${titles}`} in ${basename(root)}:`;
        await session.confirm([heading, renderEdits(changes)], "Make these changes?");
        await (remove ? applyRemoval : applySetup)(root, edits);
      }
      return { clients: chosen, changes, applied, portable: launcher.portable };
    },
    print: (done, { remove = false }) => renderSetup(done, remove),
  }),

  customCommand("hook <client>", "Print context for a client's session-start hook", {
    example: "codex",
    fields: { client: z.enum(clientNames) },
    async run(session, { client }) {
      const { giveContext } = await import("./context/packages.ts");
      const caller = { ...(await session.caller()), actor: `agent:${client}` };
      const { text } = await invoke(giveContext, caller, { budget: HOOK_TOKENS });
      process.stdout.write(`${JSON.stringify(hookOutput(client, `${INSTRUCTIONS}\n\n${text}`))}\n`);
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
