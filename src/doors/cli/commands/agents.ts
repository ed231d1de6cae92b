import { basename } from "node:path";
import { Argument } from "@commander-js/extra-typings";
import { INSTRUCTIONS } from "../../../agents/guidance.ts";
import { applyRemoval, applySetup } from "../../../agents/setup/apply.ts";
import { clientNames, clients, hookOutput } from "../../../agents/setup/clients.ts";
import { clientNamed, findClients } from "../../../agents/setup/find-clients.ts";
import { findLauncher } from "../../../agents/setup/launcher.ts";
import { planRemoval, planSetup } from "../../../agents/setup/plan.ts";
import * as webhook from "../../../agents/webhook/operations.ts";
import { invoke } from "../../../store/workspace/operation.ts";
import { findPlace } from "../../../store/workspace/place.ts";
import { command, type Declare, repeated } from "../command.ts";
import { describeEdit, renderEdits, renderSetup, renderWebhook } from "../render/agents.ts";

// Every session pays for these, and the agent can ask for more.
const HOOK_TOKENS = 1_500;

export default ((program, session) => {
  declareSetup(program, session);
  declareWebhook(program, session);

  command(program, "mcp", "Serve an agent over MCP, on standard input and output", "mcp").action(
    async () => {
      const { serveOverStdio } = await import("../../mcp/stdio.ts");
      session.untilStopped();
      // Standard output is the protocol's, also when the store cannot be opened.
      session.flags.json = false;
      await serveOverStdio(() => session.caller());
    },
  );

  command(program, "hook", "Print context for a client's session-start hook", "hook codex")
    .addArgument(new Argument("<client>").choices(clientNames))
    .action(async (name) => {
      const { giveContext } = await import("../../../agents/context/packages.ts");
      const caller = { ...(await session.caller()), actor: `agent:${name}` };
      const { text } = await invoke(giveContext, caller, { budget: HOOK_TOKENS });
      process.stdout.write(`${JSON.stringify(hookOutput(name, `${INSTRUCTIONS}\n\n${text}`))}\n`);
    });
}) satisfies Declare;

const declareSetup: Declare = (program, session) => {
  command(program, "setup", "Connect this project's coding agents", "setup codex")
    .addArgument(
      // The choices are for help and Tab. `clientNamed` takes other spellings too.
      new Argument("[clients...]", "by default, those that are found")
        .choices(clientNames)
        .argParser(repeated),
    )
    .option("--remove", "undo it")
    .option("--no-hooks", "do not give context at the start of a session")
    .option("--dry-run", "only show what would change")
    .action(async (named = [], { remove = false, hooks, dryRun = false }) => {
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
      const { portable } = launcher;
      session.print({ clients: chosen, changes, applied, portable }, (done) =>
        renderSetup(done, remove),
      );
    });
};

const declareWebhook: Declare = (program, session) => {
  const group = command(
    program,
    "webhook",
    "Post new events to an address of yours",
    "webhook status",
  );

  command(group, "status", webhook.webhookStatus.summary, "webhook status").action(async () => {
    const status = await session.run(webhook.webhookStatus, {});
    session.print(status, renderWebhook);
    if (status.state === "failed") process.exitCode = 1;
  });

  command(group, "set <url>", webhook.setWebhook.summary, "webhook set https://example.com/hook")
    .option("--type <type...>", "the event types; by default revisions, questions and decisions")
    .option("--secret <whsec>", "the signing secret, else one is made; - reads standard input")
    .action(async (url, { type, secret }) => {
      const input = { url, types: type, secret: (await session.text(secret))?.trim() };
      session.print(await session.run(webhook.setWebhook, input), (result) => [
        `Signing secret: ${result.secret}`,
        ...renderWebhook(result),
      ]);
    });

  command(group, "deliver", webhook.deliverWebhook.summary, "webhook deliver")
    .option("--skip", "give up the event that fails")
    .action(async (options) => {
      const result = await session.run(webhook.deliverWebhook, options);
      session.print(result, (status) => [
        `Delivered ${status.delivered}.`,
        ...renderWebhook(status),
      ]);
      if (result.failure) process.exitCode = 1;
    });

  command(group, "remove", webhook.removeWebhook.summary, "webhook remove").action(async () => {
    session.print(await session.run(webhook.removeWebhook, {}), renderWebhook);
  });
};
