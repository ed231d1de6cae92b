import { indent, next, paint, table } from "../../base/terminal.ts";
import { command } from "../../store/workspace/command.ts";
import { testPackages } from "./pressure.ts";
import { nameIn } from "./refs.ts";

const MARKS = { passed: paint.good, failed: paint.bad, skipped: paint.faint };

export default [
  command("context test [file]", testPackages, {
    example: "questions.json",
    print: ({ ok, cases }) => [
      ...cases.flatMap(({ id, question, status, missing }) => [
        ...table([
          [MARKS[status](status.padEnd(7)), `${question} ${paint.faint(`[${nameIn(id)}]`)}`],
        ]),
        ...missing.map((what) => indent(`Missing: ${what}`, " ".repeat(9))),
      ]),
      next(ok ? "context" : "instance package"),
    ],
    failed: ({ ok }) => !ok,
  }),
];
