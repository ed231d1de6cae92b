import {
  type Command,
  type CommandUnknownOpts,
  InvalidArgumentError,
} from "@commander-js/extra-typings";
import type { Session } from "./session.ts";

/** What each file in `commands/` exports as its default. */
export type Declare = (program: Command, session: Session) => void;

const examples = new WeakMap<CommandUnknownOpts, readonly string[]>();

function declaring(options: { isDefault?: true }) {
  return <Usage extends string>(
    parent: CommandUnknownOpts,
    usage: Usage,
    summary: string,
    ...shown: [string, ...string[]]
  ) => {
    const declared = parent.command(usage, options).description(summary);
    examples.set(declared, shown);
    const lines = shown.map((example) => `\n  countersign ${example}`).join("");
    return declared.addHelpText("after", `\nExample${shown.length > 1 ? "s" : ""}:${lines}`);
  };
}

/** Starts a command. Each example follows "countersign". */
export const command = declaring({});

/** Starts the subcommand that runs when none is named. */
export const defaultCommand = declaring({ isDefault: true });

export function examplesOf(declared: CommandUnknownOpts): readonly string[] {
  return examples.get(declared) ?? [];
}

/** For a flag that may be repeated. Unlike a variadic one, it lets an argument follow. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

export function seconds(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError("It must be a number of seconds.");
  return Number(text);
}

export function lineRange(text: string): { line: number; endLine?: number } {
  const [, line, endLine] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  if (!line)
    throw new InvalidArgumentError("It must be a line such as 12, or a range such as 12-18.");
  return { line: Number(line), endLine: endLine ? Number(endLine) : undefined };
}
