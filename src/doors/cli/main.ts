import { hasCode } from "../../base/errors.ts";

void main(process.argv.slice(2));

async function main(args: string[]): Promise<void> {
  if (args.includes("hook") && (await (await import("./hook.ts")).ranAsHook(args))) return;
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error) => {
      if (!hasCode(error, "EPIPE")) throw error;
    });
  }
  await (await import("./run.ts")).runCommand(args);
}
