import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { CLI } from "../support/cli.js";
import { scratchFolder } from "../support/folders.js";

const FAILED = /<failed (\d+)>\n/g;
const ENDED = /<ended (\d+)>\n/;

/** One bash, with an empty home and the built `countersign` on its PATH. It has no terminal. */
export function openShell(cwd, actor) {
  const [bin, home] = [scratchFolder(), scratchFolder()];
  symlinkSync(CLI, join(bin, "countersign"));
  const env = {
    ...process.env,
    PATH: [bin, dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: home,
    COUNTERSIGN_ACTOR: actor,
    COUNTERSIGN_HOME: join(home, "countersign"),
    TMPDIR: scratchFolder(),
    BROWSER: "true",
    NO_COLOR: "1",
  };
  const bash = spawn("bash", ["--noprofile", "--norc"], { cwd, env, detached: true });
  const closed = once(bash, "close");
  onTestFinished(() => {
    // Its own process group, which holds whatever the page left running.
    if (bash.exitCode === null) process.kill(-Number(bash.pid));
    return closed;
  });

  let printed = "";
  bash.stdout.setEncoding("utf8").on("data", (text) => {
    printed += text;
  });
  bash.stdin.write(`exec 2>&1; set -o pipefail; trap 'echo "<failed $?>"' ERR\n`);

  function type(code, ending) {
    printed = "";
    bash.stdin.write(`{\n${code}\n} </dev/null${ending}\n`);
  }

  function until(isDone) {
    return vi.waitFor(
      () => {
        if (!isDone() && bash.exitCode === null) throw new Error(`It hangs after:\n${printed}`);
      },
      { timeout: 60_000, interval: 10 },
    );
  }

  return {
    /** `failures` has the exit code of each command that failed, so that none hides behind the last. */
    async run(code) {
      type(code, '; echo "<ended $?>"');
      await until(() => ENDED.test(printed));
      return {
        output: printed.replace(FAILED, "").replace(ENDED, ""),
        exitCode: Number(ENDED.exec(printed)?.[1]),
        failures: [...printed.matchAll(FAILED)].map(([, code]) => Number(code)),
      };
    },

    /** Leaves a command running, as in a second terminal, once `isReady` likes its output. */
    async start(code, isReady) {
      type(`${code}\necho "<ended $?>"`, " &");
      await until(() => isReady(printed) || ENDED.test(printed));
      return { output: printed, hasEnded: ENDED.test(printed) };
    },
  };
}
