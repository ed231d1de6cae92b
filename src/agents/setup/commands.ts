import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { findCheckout } from "../../store/workspace/clone.ts";
import { customCommand, optional, wrongUsage } from "../../store/workspace/command.ts";
import { findPlace } from "../../store/workspace/place.ts";
import { clientNames, clients } from "../clients/index.ts";
import { applyRemoval, applySetup } from "./apply.ts";
import { clientNamed, findClients } from "./find-clients.ts";
import { findLauncher } from "./launcher.ts";
import { planRemoval, planSetup } from "./plan.ts";
import { describeEdit, headingOf, renderEdits, renderSetup } from "./print.ts";

export default [
  customCommand("setup [clients...]", "Connect this project's coding agents", {
    example: ["codex", "claude-code --wait --guard"],
    notes: "A repeat keeps --wait and --guard. To drop them, run it with --remove first.",
    flags: { plugin: "--plugin <folder>" },
    fields: {
      clients: z.array(z.enum(clientNames)).optional().describe("By default, those that are found"),
      wait: optional.boolean("Hold the agent at the end of each turn until you decide"),
      guard: optional.boolean("Refuse the agent's push of commits that nobody accepted"),
      hooks: z.boolean().default(true).describe("Leave review to the agent's own tool calls"),
      plugin: optional.string("Write a Claude Code plugin or Gemini CLI extension there instead"),
      remove: optional.boolean("Undo it"),
      dryRun: optional.boolean("Only show what would change"),
    },
    async run(session, { clients: named = [], hooks = true, plugin, remove, dryRun, ...options }) {
      if (!hooks && (options.wait || options.guard)) wrongUsage("--wait and --guard need hooks.");
      if (plugin && (named.length !== 1 || remove))
        wrongUsage("--plugin takes one client. To undo it, delete the folder.");
      const { root: project, store } = await findPlace(session.cwd, session.flags.store);
      const root = plugin ? resolve(session.cwd, plugin) : project;
      if (!plugin && !remove) refuseHome(root);
      const launcher = findLauncher(root, process.argv[1] ?? "", session.flags.store && store);
      const chosen =
        named.length > 0
          ? [...new Set(named.map(clientNamed))]
          : remove
            ? clientNames
            : findClients(root);
      const edits = remove
        ? await planRemoval(root, chosen)
        : await planSetup(root, {
            clients: chosen,
            launcher: launcher.words,
            hooks,
            asPlugin: Boolean(plugin),
            ...options,
          });

      const changes = edits.map(describeEdit);
      const applied = edits.length > 0 && !dryRun;
      if (applied) {
        const titles = chosen.map((name) => clients[name].title).join(", ");
        const heading = `${remove ? "To remove" : `For ${titles}`} in ${basename(root)}:`;
        const shown = session.flags.yes ? changes.map(headingOf) : [renderEdits(changes)];
        await session.confirm([heading, ...shown], "Make these changes?");
        await (remove ? applyRemoval : applySetup)(root, edits);
      }
      if (applied && !plugin && !remove && !(await findCheckout(root)))
        session.note(`${root} is not a git repository, so changes to its files are not reviewed.`);
      return { clients: chosen, changes, applied, portable: launcher.portable };
    },
    print: renderSetup,
  }),
];

/** There a project's files are the clients' settings for every project. */
function refuseHome(root: string): void {
  if (!existsSync(homedir()) || realpathSync(root) !== realpathSync(homedir())) return;
  fail(
    "INVALID_INPUT",
    `${root} is your home folder, and not a project.`,
    "Run this in your repository, or name it with -C. For every project, use --plugin <folder>.",
  );
}
