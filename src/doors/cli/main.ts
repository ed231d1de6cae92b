import { hasCode } from "../../base/errors.ts";
import { runCommand } from "./run.ts";

for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (!hasCode(error, "EPIPE")) throw error;
  });
}

void runCommand(process.argv.slice(2));
