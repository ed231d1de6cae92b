import { hasCode } from "../../base/errors.ts";

for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (!hasCode(error, "EPIPE")) throw error;
  });
}

void main(process.argv.slice(2));

async function main(args: string[]): Promise<void> {
  if (args.includes("hook") && (await (await import("./hook.ts")).ranAsHook(args))) return;
  await (await import("./run.ts")).runCommand(args);
}
