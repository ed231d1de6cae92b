import { Command as Parser } from "commander";
import { program as manifest } from "../../base/program.ts";
import type { Session } from "../../store/workspace/command.ts";
import { files } from "./files.ts";
import { register } from "./register.ts";
import { refuseMistyped } from "./typos.ts";

const GLOBAL_FLAGS = {
  "-C <dir>": "run as if started in this folder",
  "--store <place>": "use this store (or set COUNTERSIGN_STORE)",
  "--json": "print one JSON document, errors included",
  "--key <key>": "make a write safe to repeat",
  "--yes": "answer a confirmation",
};

/** The program with the command that `args` name, or with every command where they name none. */
export async function buildProgram(args: readonly string[], session: Session): Promise<Parser> {
  const program = new Parser("countersign")
    .description("Agents propose, a person countersigns, and the record survives.")
    .version(manifest.version, "-V, --version", "print the version")
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .hook("preSubcommand", ({ args }, command) => refuseMistyped(command, args[1]))
    .hook("preAction", (_, command) => {
      session.flags = command.optsWithGlobals();
    });

  const name = args.find((arg, index) => !arg.startsWith("-") && !takesValue(args[index - 1]));
  const own = files.filter(([, names]) => name && names.split(" ").includes(name));
  for (const [heading, , load] of own.length > 0 ? own : files) {
    program.commandsGroup(`${heading}:`);
    for (const command of (await load()).default) register(program, command, session);
  }
  if (own.length === 0) {
    const { listOnlyDaily, shellCommands } = await import("./commands/shell.ts");
    program.commandsGroup("Shell:");
    for (const command of shellCommands(program)) register(program, command, session);
    if (name === undefined && args.length > 0) listOnlyDaily(program);
  }
  addGlobalFlags(program);
  return program;
}

function takesValue(arg: string | undefined): boolean {
  return Object.keys(GLOBAL_FLAGS).some((flag) => flag.startsWith(`${arg} <`));
}

/** Each command takes them itself, so that a message such as `-m "--json"` stays a message. */
function addGlobalFlags(command: Parser): void {
  command.optionsGroup("Global options:");
  for (const [flag, description] of Object.entries(GLOBAL_FLAGS)) command.option(flag, description);
  command.helpOption("-h, --help", "show this");
  for (const child of command.commands) addGlobalFlags(child);
}
