import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { addAbortListener } from "node:events";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { finished, type Launch, launchOf, notStarted } from "../base/child.ts";
import { fail } from "../base/errors.ts";
import { limits } from "../base/limits.ts";
import { actorOf, type ProgramDeclaration } from "./declaration.ts";
import { type Exchange, tooLong } from "./exchange.ts";
import { promptOf } from "./request.ts";

const LAST_LINES = 10;

type Verdict = { ended: number | string } | { notStarted: string };

export interface Program extends Pick<ChildProcessWithoutNullStreams, "stdin" | "stdout"> {
  /** Ends it and all that it started. `exit` then throws the first reason given. */
  stop: (reason?: Error) => void;
  /** Waits for its end, and throws unless that was a clean exit. */
  exit: () => Promise<void>;
}

/** Starts the runner's program for `talk`. When this returns, none of its processes is left. */
export async function withProgram(
  runner: ProgramDeclaration,
  { signal, progress }: Exchange<unknown>,
  talk: (program: Program) => Promise<void>,
): Promise<void> {
  const supervisor = fileURLToPath(new URL("supervisor.mjs", import.meta.url));
  const child = spawn(process.execPath, [supervisor], {
    stdio: ["pipe", "pipe", "pipe", "ipc"],
    // Out of reach of the terminal's Ctrl-C, which would end it before it had tidied up.
    detached: true,
    windowsHide: true,
    env: { ...process.env, COUNTERSIGN_ACTOR: actorOf(runner) },
  }) as ChildProcessWithoutNullStreams;
  const { stdin, stdout, stderr } = child;
  const tell = (message: Launch | "stop") => child.send(message, () => {});
  tell(launchOf(runner.command, tmpdir()));

  let verdict: Verdict | undefined;
  let stoppedFor: Error | undefined;
  const stop = (reason?: Error) => {
    stoppedFor ??= reason;
    tell("stop");
  };
  child.on("message", (message: Verdict) => {
    verdict = message;
  });
  child.on("error", stop);
  // A program may answer without reading all of its input.
  stdin.on("error", () => {});
  const closed = finished(child);

  for (const stream of [stdout, stderr]) {
    let bytes = 0;
    stream.setEncoding("utf8").on("data", (text: string) => {
      bytes += Buffer.byteLength(text);
      if (bytes <= limits.inputBytes) return;
      stream.destroy();
      stop(tooLong());
    });
  }
  let lastLines: string[] = [];
  createInterface({ input: stderr }).on("line", (raw) => {
    const line = stripVTControlCharacters(raw);
    if (!line.trim()) return;
    lastLines = [...lastLines.slice(1 - LAST_LINES), line];
    progress(line);
  });

  async function exit() {
    await closed;
    if (stoppedFor) throw stoppedFor;
    if (verdict && "notStarted" in verdict) {
      const hint = `Add runner ${runner.name} again with another command. There is no shell: for pipes, use \`-- sh -c '…'\`.`;
      notStarted(runner.command, verdict.notStarted, hint);
    }
    const how = verdict?.ended ?? "a fault";
    if (how === 0) return;
    const ending = typeof how === "number" ? `exited with ${how}` : `was ended by ${how}`;
    runnerFailed(runner, [`${ending}.`, ...lastLines].join("\n"));
  }

  const stopping = addAbortListener(signal, () => stop());
  try {
    await talk({ stdin, stdout, stop, exit });
  } finally {
    stopping[Symbol.dispose]();
    stop();
    stdout.resume();
    await closed;
  }
}

export function runnerFailed({ name }: ProgramDeclaration, how: string): never {
  const hint = "Nothing was proposed. Mend the cause, then run it again.";
  return fail("RUNNER_FAILED", `Runner ${name} ${how}`, hint);
}

/** The simple form: the prompt goes to standard input, and standard output is the answer. */
export function askCommand(runner: ProgramDeclaration, exchange: Exchange): Promise<void> {
  const { system, prompt } = promptOf(exchange.request);
  return withProgram(runner, exchange, async (program) => {
    program.stdout.on("data", (text: string) => {
      exchange.reply.text += text;
    });
    program.stdin.end(`${system}\n\n${prompt}\n`);
    await program.exit();
  });
}
