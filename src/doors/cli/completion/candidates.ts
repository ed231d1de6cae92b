import type { Command, Option } from "commander";

export interface Candidate {
  word: string;
  description?: string;
}

/** What the last of `words` could become. Nothing where it is free text or a path. */
export function candidatesFor(program: Command, words: readonly string[]): Candidate[] {
  const typed = words.at(-1) ?? "";
  const place = placeAfter(program, words.slice(0, -1));
  return place ? offeredAt(place, typed).filter(({ word }) => word.startsWith(typed)) : [];
}

interface Place {
  command: Command;
  /** How many arguments it has been given. */
  given: number;
  /** The flag whose value comes next, or may. */
  flag?: Option;
  isValueDue?: boolean;
}

/** Nothing after `--`, where the words are another program's. */
function placeAfter(program: Command, words: readonly string[]): Place | undefined {
  let place: Place = { command: program, given: 0 };
  for (const word of words) {
    const { command, given, flag, isValueDue } = place;
    const child = given === 0 && command.commands.find((each) => each.name() === word);
    if (isValueDue) place = { command, given, flag: flag?.variadic ? flag : undefined };
    else if (word === "--") return undefined;
    else if (word.startsWith("-")) {
      const named = flagNamed(command, word);
      place = named?.required
        ? { command, given, flag: named, isValueDue: true }
        : { command, given };
    } else if (child) place = { command: child, given: 0 };
    else if (!flag) place = { command, given: given + 1 };
  }
  return place;
}

function offeredAt({ command, given, flag, isValueDue }: Place, typed: string): Candidate[] {
  if (isValueDue) return choicesOf(flag);
  const [, name] = /^(--[^=]+)=/.exec(typed) ?? [];
  if (name) return choicesOf(flagNamed(command, name), `${name}=`);
  if (typed.startsWith("-")) {
    return command
      .createHelp()
      .visibleOptions(command)
      .map(({ long, short, description }) => ({ word: long ?? short ?? "", description }));
  }
  if (flag) return choicesOf(flag);
  const { registeredArguments: expected, commands } = command;
  const children = given === 0 ? commands : [];
  return [
    ...children.map((child) => ({ word: child.name(), description: child.description() })),
    ...choicesOf(expected[given] ?? expected.find(({ variadic }) => variadic)),
  ];
}

function flagNamed({ options }: Command, name: string): Option | undefined {
  return options.find(({ long, short }) => name === long || name === short);
}

function choicesOf(declared?: { argChoices?: readonly string[] }, prefix = ""): Candidate[] {
  return (declared?.argChoices ?? []).map((choice) => ({ word: prefix + choice }));
}
