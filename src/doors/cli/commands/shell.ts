import type { Command as Parser } from "commander";
import * as z from "zod";
import { customCommand, optional } from "../../../store/workspace/command.ts";
import { type Candidate, candidatesFor } from "../completion/candidates.ts";
import { type Shell, scripts } from "../completion/scripts.ts";
import { DAILY } from "../files.ts";

const HOW_TO_LOAD = `Load it when your shell starts:
  bash  in ~/.bashrc                   eval "$(countersign completion bash)"
  zsh   in ~/.zshrc, after compinit    eval "$(countersign completion zsh)"
  fish  in ~/.config/fish/config.fish  countersign completion fish | source`;

/** The commands that read the program itself, which must hold all the others. */
export const shellCommands = (program: Parser) => [
  customCommand(
    "completion <shell> [words...]",
    "Print the script that completes commands on Tab",
    {
      example: "zsh",
      notes: HOW_TO_LOAD,
      fields: {
        shell: z.enum(Object.keys(scripts) as Shell[]),
        words: optional.strings(
          "After --, list what the last of these could become, as the script does",
        ),
      },
      async run(
        _,
        { shell, words = [] },
      ): Promise<{ script: string } | { candidates: Candidate[] }> {
        if (words.length === 0) return { script: scripts[shell] };
        return {
          candidates: candidatesFor(program, shell === "bash" ? withoutEquals(words) : words),
        };
      },
      print: (result) =>
        "script" in result
          ? [result.script]
          : result.candidates.map(({ word, description }) =>
              description ? `${word}\t${description}` : word,
            ),
    },
  ),

  customCommand("help [command...]", "Show a command's flags and example", {
    example: ["doc import", "--all"],
    fields: {
      command: optional.strings("By default, the daily ones are listed"),
      all: optional.boolean("List every command"),
    },
    async run(_, { command: names = [], all }) {
      if (names.length === 0 && !all) listOnlyDaily(program);
      await program.parseAsync([...names, "--help"], { from: "user" });
    },
  }),
];

/** Bash makes three words of `--side=before`, and replaces only what follows the sign. */
function withoutEquals(words: string[]): string[] {
  return [...words.filter((word) => word !== "="), ...(words.at(-1) === "=" ? [""] : [])];
}

export function listOnlyDaily(program: Parser): void {
  const daily = program.commands.filter((each) => DAILY.includes(each.name()));
  for (const each of daily) each.helpGroup("Daily commands:");
  program
    .configureHelp({ ...program.configureHelp(), visibleCommands: () => daily })
    .addHelpText(
      "after",
      "\n`countersign help --all` lists every command, and `help <command>` explains one.",
    );
}
