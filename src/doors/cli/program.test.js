import { beforeAll, expect, test } from "vitest";
import { examplesOf } from "./command.ts";
import { groups } from "./groups.ts";
import { buildProgram } from "./program.ts";
import { Session } from "./session.ts";

const everyCommand = ({ commands }) => commands.flatMap((each) => [each, ...everyCommand(each)]);
const nameOf = (command) =>
  (command.parent.parent ? `${nameOf(command.parent)} ` : "") + command.name();

let program;
beforeAll(async () => {
  program = await buildProgram([], new Session());
});

/** The command that the words would run, or the complaint about them. */
async function parse(words) {
  const parser = await buildProgram(words, new Session());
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

test("each command is listed with the file that declares it, and under its heading", () => {
  const listed = groups.flatMap(({ heading, names }) => names.map((name) => `${heading} ${name}`));
  const shown = [...helpOf(program).matchAll(/^(\w+):\n((?: .*\n)+)/gm)].flatMap(
    ([, heading, lines]) =>
      (lines.match(/(?<=^ {2})[a-z][\w-]*/gm) ?? []).map((name) => `${heading} ${name}`),
  );
  expect(shown.toSorted()).toEqual([...listed, "Shell help"].toSorted());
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
