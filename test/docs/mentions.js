import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { buildProgram } from "../../src/doors/cli/program.ts";
import { ProcessSession } from "../../src/doors/cli/session.ts";
import { root } from "./page.js";

const program = await buildProgram([], new ProcessSession());
const { scripts } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const pathsIn = (folder, options) =>
  readdirSync(join(root, folder), options).map((name) => join(root, folder, name));
const source = ["src", "test", "bench/support"]
  .flatMap((folder) => pathsIn(folder, { recursive: true }))
  // Not the folders below it, where the peers are installed.
  .concat(pathsIn("bench"))
  .filter((path) => /(?<!docs\.test)\.[jt]s$/.test(path))
  .map((path) => readFileSync(path, "utf8"))
  .join("\n");

const childOf = (command, name) => command.commands.find((child) => child.name() === name);
const takes = (command, flag) =>
  flag === "--help" || command.options.some(({ short, long }) => flag === short || flag === long);
const anyTakes = (command, flag) =>
  takes(command, flag) || command.commands.some((child) => anyTakes(child, flag));
const flagsIn = (words) => words.filter((word) => /^--?[a-z][\w-]*$/i.test(word));

/** Why these words, which follow `countersign`, are no command; nothing if they are one. */
function faultOfCommand(line) {
  const [own] = line.replace(/"[^"]*"|'[^']*'/g, "<text>").split(/ (?:--|\||>|<|#|&&)(?: |$)/);
  const words = own.split(/[ [\]()]+/);
  let command = program;
  for (const [index, word] of words.entries()) {
    const child = childOf(command, word);
    const isName = /^[a-z][a-z-]*$/.test(word) && !words[index - 1]?.startsWith("-");
    if (child) command = child;
    else if (isName && command.commands.length > 0 && command.registeredArguments.length === 0) {
      return `there is no command ${word}`;
    }
  }
  const unknown = flagsIn(words).find((flag) => !takes(command, flag));
  return unknown && `${command.name()} has no flag ${unknown}`;
}

function faultOfLine(line) {
  const [, command] = /(?:^|[\s(])countersign (.+)/.exec(line) ?? [];
  if (command) return faultOfCommand(command);
  const [, script] = /^npm run ([\w:-]+)/.exec(line) ?? [];
  return script && !scripts[script] && `there is no script ${script}`;
}

/** In prose, a command may leave out `countersign`, and a flag, code or path may stand alone. */
function faultOfSpan(span) {
  const [first, ...others] = span.split(" ");
  if (others.length > 0 && childOf(program, first)) return faultOfCommand(span);
  if (/^--[a-z]/.test(first)) return !anyTakes(program, first) && `no command has ${first}`;
  if (/^[A-Z]+(_[A-Z]+)+$/.test(span)) return !source.includes(span) && "the source lacks it";
  if (/^(src|web|test|bench|scripts)\/[\w./-]*$/.test(span)) {
    return !existsSync(join(root, span)) && "there is no such path";
  }
  return faultOfLine(span);
}

/** What a page names that does not exist: commands, flags, scripts, codes, variables and paths. */
export function wrongMentions({ path, spans, blocks }) {
  const lines = blocks
    .filter(({ language }) => language === "sh")
    .flatMap(({ code }) => code.replaceAll("\\\n", "").split("\n"));
  return [
    ...spans.map((span) => [span, faultOfSpan(span)]),
    ...lines.map((line) => [line, faultOfLine(line)]),
  ].flatMap(([mention, fault]) => (fault ? [`${path}: \`${mention}\`: ${fault}`] : []));
}

export function brokenLinks({ path, links }, pages) {
  return links
    .filter((link) => !/^\w+:/.test(link))
    .filter((link) => {
      const [file, anchor] = link.split("#");
      const target = file ? posix.join(posix.dirname(path), file) : path;
      if (!anchor) return !existsSync(join(root, target));
      return !pages.find((page) => page.path === target)?.anchors.includes(anchor);
    })
    .map((link) => `${path}: ${link}`);
}
