import { beforeAll, expect, test } from "vitest";
import { runHere } from "../../../test/support/in-process.js";
import { DAILY, files } from "./files.ts";
import { buildProgram } from "./program.ts";
import { examplesOf } from "./register.ts";
import { ProcessSession } from "./session.ts";

const everyCommand = ({ commands }) => commands.flatMap((each) => [each, ...everyCommand(each)]);
const nameOf = (command) =>
  (command.parent.parent ? `${nameOf(command.parent)} ` : "") + command.name();

let program;
beforeAll(async () => {
  program = await buildProgram([], new ProcessSession());
});

/** The command that the words would run, or the complaint about them. */
async function parse(words) {
  const parser = await buildProgram(words, new ProcessSession());
  parser.hook("preAction", (_, command) => {
    throw new Error(`runs ${nameOf(command)}`);
  });
  return parser.parseAsync(words, { from: "user" }).catch(({ message }) => message);
}

function helpOf(command) {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help;
}

test("each command is listed with the files that declare it", async () => {
  for (const [, names, load] of files) {
    const declared = (await load()).default.map(({ usage }) => usage.split(" ")[0]);
    expect(new Set(declared)).toEqual(new Set(names.split(" ")));
  }
});

test("--help is one screen of daily commands, and `help --all` lists every one", async () => {
  const listed = ({ stdout }) => stdout.match(/(?<=^ {2})[a-z][\w-]*/gm).toSorted();
  for (const words of [["--help"], ["help"]]) {
    const first = await runHere(".", words);
    expect(first.stdout.split("\n").length).toBeLessThan(50);
    expect(listed(first)).toEqual(DAILY.toSorted());
  }
  const all = await runHere(".", ["help", "--all"]);
  expect(listed(all)).toEqual(program.commands.map((each) => each.name()).toSorted());
  expect(await runHere(".", ["help", "doc", "new"])).toEqual(
    await runHere(".", ["doc", "new", "--help"]),
  );
});

test("every flag has help", () => {
  const bare = everyCommand(program).flatMap((command) =>
    command.options
      .filter(({ description }) => /^($|- reads|read from)/.test(description))
      .map(({ long }) => `${nameOf(command)} ${long}`),
  );
  expect(bare).toEqual([]);
});

test("every command's help has an example, and each example runs that command", async () => {
  for (const command of everyCommand(program)) {
    const name = nameOf(command);
    expect.soft(helpOf(command), name).toMatch(/^Examples?:\n {2}countersign /m);
    for (const example of examplesOf(command)) {
      const [beforeRedirection] = example.split(/ [|<>] /);
      const words = [...beforeRedirection.matchAll(/(?:"[^"]*"|\S)+/g)].map(([word]) =>
        word.replaceAll('"', ""),
      );
      expect.soft(`${await parse(words)} `, example).toMatch(new RegExp(`^runs ${name} `));
    }
  }
});

test.for([
  ["inbx", "inbox"],
  ["doc improt plan.md", "import"],
  ["inbox --gruop", "--group"],
  ["doc list --jsno", "--json"],
  ["context shwo 3f9a", "show"],
  ["--json trust unpn", "unpin"],
  ["secrets overide 5be2", "override"],
  ["receipt verfy receipt.json", "verify"],
])("`%s` gets a suggestion", async ([line, meant]) => {
  expect(await parse(line.split(" "))).toContain(`(Did you mean ${meant}?)`);
});

test("an argument is not taken for a mistyped subcommand", async () => {
  expect(await parse(["secrets", "project.launch"])).toBe("runs secrets list");
  expect(await parse(["receipt", "beef"])).toBe("runs receipt");
});
