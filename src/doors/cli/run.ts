import { CommanderError, type CommandUnknownOpts } from "@commander-js/extra-typings";
import { CountersignError, explain } from "../../base/errors.ts";
import { examplesOf } from "./command.ts";
import { buildProgram } from "./program.ts";
import { Session } from "./session.ts";
import { asJson } from "./terminal.ts";

const EXIT = { failed: 1, usage: 2 };

/** Runs one command line to its end. Whatever goes wrong is printed, and sets the exit code. */
export async function runCommand(args: readonly string[]): Promise<void> {
  const session = new Session();
  const report = (error: CountersignError, exitCode: number, isJson = session.flags.json) => {
    process.exitCode = exitCode;
    if (isJson) process.stdout.write(`${asJson({ error })}\n`);
    else session.note(`${error.code}: ${error.message}\n${error.hint}`);
    if (process.env.COUNTERSIGN_DEBUG) console.error(error.cause ?? error);
  };

  try {
    const program = await buildProgram(args, session);
    await program
      .parseAsync(args.length > 0 ? args : ["--help"], { from: "user" })
      .catch((error: unknown) => {
        if (!(error instanceof CommanderError)) throw error;
        // After wrong usage the flags are unparsed.
        if (error.exitCode !== 0)
          report(wrongUsage(error, program), EXIT.usage, args.includes("--json"));
      });
  } catch (error) {
    report(explain(error), EXIT.failed);
  } finally {
    await session.close();
  }
}

function wrongUsage({ code, message }: CommanderError, program: CommandUnknownOpts) {
  const cause = code === "commander.help" ? "Name a command." : message.replace(/^error: /, "");
  const [example] = examplesOf(reachedFrom(program));
  const hint = example
    ? `For example: countersign ${example}\nAdd --help for the rest.`
    : "`countersign --help` lists the commands.";
  return new CountersignError("INVALID_INPUT", cause, hint);
}

/** The command that was being parsed last. */
function reachedFrom(parent: CommandUnknownOpts): CommandUnknownOpts {
  const child = parent.commands.find((each) => each.name() === parent.args[0]);
  return child ? reachedFrom(child) : parent;
}
