import type { Tool } from "./tool.ts";

/** Commands that a tool stands for. */
const CALLS: [RegExp, string][] = [
  [/`countersign (?:doc )?show (\S+)`/g, "show with id $1"],
  [/`countersign diff (\S+)`/g, "show with id $1 and diff"],
  [/countersign reply (\S+) -m "…"/g, "comment with replyTo $1"],
  [/`countersign (propose|wait)`/g, "$1"],
];
const ARGUMENT_FOR: Record<string, string> = { file: "path", path: "paths" };

const FLAG = /(?<![\w-])--([a-z][\w-]*)(?: <[^>]+>)?/g;
const COMMAND = /\bcountersign [a-z]/;

/**
 * Hints are written for a terminal. A model is told the tool's arguments in place of flags, and
 * a command that no tool stands for is its person's to run.
 */
export function hintForModel({ code, hint }: { code: string; hint: string }, { input }: Tool) {
  const called = CALLS.reduce((text, [command, call]) => text.replace(command, call), hint);
  const argumentFor = (flag: string) =>
    [flag, ARGUMENT_FOR[flag] ?? ""].find((name) => Object.hasOwn(input.shape, name));

  const sentences = called.split(/(?<=\.) (?=[A-Z`]|show )/).flatMap((sentence) => {
    if (/\bgit [a-z]/.test(sentence)) return sentence;
    if (COMMAND.test(sentence)) {
      if (code === "NOT_FOUND") return "search finds ids.";
      return /\bperson\b/.test(sentence) ? sentence : `For your person: ${sentence}`;
    }
    const worded = sentence
      .replace(FLAG, (flag, name: string) => argumentFor(name) ?? flag)
      .replace(/,? or (?:(?! or )[^,.])*--[a-z][\w-]*(?: <[^>]+>)?/g, "");
    return worded.search(FLAG) < 0 ? worded : [];
  });
  return [...new Set(sentences)].join(" ") || "Change the arguments, and try again.";
}
