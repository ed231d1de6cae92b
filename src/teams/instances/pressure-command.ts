import { command } from "../../store/workspace/command.ts";
import { testPackages } from "./pressure.ts";
import { renderPressure } from "./print.ts";

export default [
  command("context test [file]", testPackages, {
    example: "questions.json",
    print: renderPressure,
    failed: ({ ok }) => !ok,
  }),
];
