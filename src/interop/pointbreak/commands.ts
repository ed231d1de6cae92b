import { next, plural } from "../../base/terminal.ts";
import { command } from "../../store/workspace/command.ts";
import { renderFindings } from "../../teams/sync/print.ts";
import { importFolder } from "./import.ts";
import { renderPointbreak } from "./print.ts";

export default [
  command("import <folder>", importFolder, {
    example: "../ledger",
    print: (done) =>
      renderPointbreak(done) ?? [
        `Imported ${plural(done.created, "event")}; ${done.existing} here already.`,
        ...renderFindings(done),
        next("inbox"),
      ],
    failed: ({ problems }) => problems.length > 0,
  }),
];
