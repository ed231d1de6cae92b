import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { CLI } from "./cli.js";

/** util-linux's `script` makes the terminal; the one in macOS takes other arguments. */
export const lacksTerminal = process.platform !== "linux";

/**
 * Runs a shell command in a real terminal, with only `env` beside the test's own folders.
 * `countersign` is the built program, and `output` is all that the terminal showed.
 */
export async function inTerminal(cwd, command, env = {}) {
  const line = `countersign() { "${process.execPath}" "${CLI}" "$@"; }; ${command}`;
  const child = spawn("script", ["--quiet", "--return", "--command", line, "/dev/null"], {
    cwd,
    env: { ...bareEnvironment(), SHELL: "/bin/sh", ...env },
  });
  const [output, [exitCode]] = await Promise.all([text(child.stdout), once(child, "close")]);
  return { output: output.replaceAll("\r\n", "\n"), exitCode };
}

function bareEnvironment() {
  const { PATH, COUNTERSIGN_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } = process.env;
  return { PATH, COUNTERSIGN_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM, NO_COLOR: "1" };
}
