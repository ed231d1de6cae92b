import { execFileSync } from "node:child_process";
import { join } from "node:path";

export const cli = join(import.meta.dirname, "../../dist/cli.cjs");

/**
 * Runs programs with no store or actor named, so that finding them is part of what is timed.
 * Settings such as NODE_EXTRA_CA_CERTS would slow both sides alike, and so flatter a ratio.
 */
export function cleanRun(cwd, home, extra) {
  const inherited = Object.entries(process.env).filter(
    ([key]) => !/^(COUNTERSIGN|GIT|NODE)_/.test(key),
  );
  const env = { ...Object.fromEntries(inherited), COUNTERSIGN_HOME: home, ...extra };
  return (program, ...args) =>
    execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
}
