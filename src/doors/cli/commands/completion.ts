import { Argument } from "@commander-js/extra-typings";
import { command, type Declare } from "../command.ts";
import { candidatesFor } from "../completion/candidates.ts";
import { type Shell, scripts } from "../completion/scripts.ts";

const HOW_TO_LOAD = `
Load it when your shell starts:
  bash  in ~/.bashrc                   eval "$(countersign completion bash)"
  zsh   in ~/.zshrc, after compinit    eval "$(countersign completion zsh)"
  fish  in ~/.config/fish/config.fish  countersign completion fish | source`;

export default ((program, session) => {
  command(
    program,
    "completion",
    "Print the script that completes commands on Tab",
    "completion zsh",
  )
    .addArgument(new Argument("<shell>").choices(Object.keys(scripts) as Shell[]))
    .argument(
      "[words...]",
      "after --, list what the last of these could become, as the script does",
    )
    .addHelpText("after", HOW_TO_LOAD)
    .action(async (shell, given) => {
      if (given.length === 0)
        return session.print({ script: scripts[shell] }, ({ script }) => [script]);
      const words = shell === "bash" ? withoutEquals(given) : given;
      const { buildProgram } = await import("../program.ts");
      const candidates = candidatesFor(await buildProgram(words.slice(0, -1), session), words);
      session.print({ candidates }, () =>
        candidates.map(({ word, description }) => (description ? `${word}\t${description}` : word)),
      );
    });
}) satisfies Declare;

/** Bash makes three words of `--side=before`, and replaces only what follows the sign. */
function withoutEquals(words: string[]): string[] {
  return [...words.filter((word) => word !== "="), ...(words.at(-1) === "=" ? [""] : [])];
}
