import { type Command, CommanderError } from "commander";
import { CountersignError, explain, hasCode } from "../../base/errors.ts";
import { asJson } from "../../base/terminal.ts";
import { UsageError } from "../../store/workspace/command.ts";
import { buildProgram } from "./program.ts";
import { examplesOf } from "./register.ts";
import { ProcessSession } from "./session.ts";

const EXIT = { failed: 1, usage: 2 };

/** Runs one command line to its end. Whatever goes wrong is printed, and sets the exit code. */
export async function runCommand(args: readonly string[]): Promise<void> {
  const session = new ProcessSession();
  const report = (error: CountersignError, exitCode: number, isJson = session.flags.json) => {
    process.exitCode = exitCode;
    if (isJson) process.stdout.write(`${asJson({ error })}\n`);
    else session.note(`${error.code}: ${error.message}\n${error.hint}`);
    if (process.env.COUNTERSIGN_DEBUG) console.error(error.cause ?? error);
  };

  try {
    const words = args.length > 0 ? args : ["--help"];
    const program = await buildProgram(words, session);
    await program.parseAsync(words, { from: "user" }).catch((error: unknown) => {
      if (!(error instanceof CommanderError || error instanceof UsageError)) throw error;
      if ("exitCode" in error && error.exitCode === 0) return;
      // After wrong usage the flags may be unparsed.
      report(withExample(error, program), EXIT.usage, args.includes("--json"));
    });
  } catch (error) {
    report(explain(error), EXIT.failed);
  } finally {
    await session.close();
  }
}

function withExample(error: Error, program: Command) {
  const cause = hasCode(error, "commander.help")
    ? "Name a command."
    : error.message.replace(/^error: /, "");
  const [example] = examplesOf(reachedFrom(program));
  const hint = example
    ? `For example: countersign ${example}\nAdd --help for the rest.`
    : "`countersign --help` lists the commands.";
  return new CountersignError("INVALID_INPUT", cause, hint);
}

/** The command that was being parsed last. */
function reachedFrom(parent: Command): Command {
  const child = parent.commands.find((each) => each.name() === parent.args[0]);
  return child ? reachedFrom(child) : parent;
}
