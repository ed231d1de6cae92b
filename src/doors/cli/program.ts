import { Command, type CommandUnknownOpts } from "@commander-js/extra-typings";
import { program as manifest } from "../../base/program.ts";
import { groups } from "./groups.ts";
import type { Session } from "./session.ts";
import { refuseMistyped } from "./typos.ts";

const GLOBAL_FLAGS = {
  "-C <dir>": "run as if started in this folder",
  "--store <place>": "use this store (or set COUNTERSIGN_STORE)",
  "--json": "print one JSON document, errors included",
  "--key <key>": "make a write safe to repeat",
  "--yes": "answer a confirmation",
};

/** The program with the command that `args` name, or with every command where they name none. */
export async function buildProgram(args: readonly string[], session: Session): Promise<Command> {
  const program = new Command("countersign")
    .description("Agents propose, a person countersigns, and the record survives.")
    .version(manifest.version, "-V, --version", "print the version")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .hook("preSubcommand", ({ args }, command) => refuseMistyped(command, args[1]))
    .hook("preAction", (_, command) => {
      session.flags = command.optsWithGlobals();
      // Commands hand their flags to an operation, which would refuse these.
      for (const option of program.options)
        command.setOptionValue(option.attributeName(), undefined);
    });

  const name = args.find((arg, index) => !arg.startsWith("-") && !takesValue(args[index - 1]));
  const own = groups.filter(({ names }) => name && names.includes(name));
  for (const group of own.length > 0 ? own : groups) {
    program.commandsGroup(`${group.heading}:`);
    (await group.load()).default(program, session);
  }
  program.helpCommand("help [command]", "Show a command's flags and example");
  addGlobalFlags(program);
  return program;
}

function takesValue(arg: string | undefined): boolean {
  return Object.keys(GLOBAL_FLAGS).some((flag) => flag.startsWith(`${arg} <`));
}

/** Each command takes them itself, so that a message such as `-m "--json"` stays a message. */
function addGlobalFlags(command: CommandUnknownOpts): void {
  command.optionsGroup("Global options:");
  for (const [flag, description] of Object.entries(GLOBAL_FLAGS)) command.option(flag, description);
  command.helpOption("-h, --help", "show this");
  for (const child of command.commands) addGlobalFlags(child);
}
