import { addAbortListener, once } from "node:events";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { finished, notStarted, startChild } from "../../base/child.ts";
import { fail, messageOf } from "../../base/errors.ts";
import { formatBytes, limits } from "../../base/limits.ts";
import { stopTree } from "../../base/stop-tree.mjs";
import { splitter, streamDecoder } from "../../base/text.ts";
import type { Call } from "../../store/workspace/workspace.ts";

const ROOM_FOR_NOTES = 100;
const LONGEST_LINE = 64 * 1024;

interface CommandResult {
  /** For a signal, 128 plus its number, as shells report it. */
  exitCode: number;
  durationMs: number;
  /** Both streams, in the order that they arrived. */
  output: string;
}

/** Runs a program with no shell and no input. `report` gets every line as it comes. */
export async function runCommand(
  command: readonly string[],
  { cwd, report, signal }: Pick<Call, "cwd" | "report" | "signal">,
): Promise<CommandResult> {
  const started = performance.now();
  const child = await start(command, cwd);
  const streams = [child.stdout, child.stderr];
  const output = boundedOutput(limits.checkOutputBytes);
  for (const stream of streams) relayLines(stream.on("data", output.add), report);
  const stopping = addAbortListener(signal, () => child.pid && stopTree(child.pid, "SIGTERM"));
  const closed = finished(child);

  await once(child, "exit");
  stopping[Symbol.dispose]();
  const durationMs = Math.round(performance.now() - started);
  await closed;

  if (signal.aborted) {
    fail("INTERRUPTED", "The check was interrupted.", "Nothing was recorded. Run it again.");
  }
  const killer = child.signalCode;
  if (!killer) return { exitCode: Number(child.exitCode), durationMs, output: output.text() };
  const ending = `[ended by ${killer}]`;
  report(ending);
  const exitCode = 128 + constants.signals[killer];
  return { exitCode, durationMs, output: `${output.text()}\n${ending}\n` };
}

async function start(command: readonly string[], cwd: string) {
  try {
    const child = startChild(command, cwd);
    await once(child, "spawn");
    return child;
  } catch (error) {
    const hint = "No check was recorded. There is no shell: for pipes or `&&`, use `-- sh -c '…'`.";
    return notStarted(command, messageOf(error), hint);
  }
}

function relayLines(stream: Readable, report: (line: string) => void): void {
  const [decode, split] = [streamDecoder(), splitter("\n", LONGEST_LINE)];
  const relay = (line: string) => report(stripVTControlCharacters(line.replace(/\r$/, "")));
  stream.on("data", (chunk: Buffer) => split(decode(chunk)).forEach(relay));
  stream.on("close", () => split("\n").filter(Boolean).forEach(relay));
}

/** Keeps the start and the end of a long output, where a failure's cause and summary stand. */
function boundedOutput(limit: number) {
  const half = limit / 2 - ROOM_FOR_NOTES;
  const beginning = Buffer.alloc(half);
  const end: Buffer[] = [];
  let endBytes = 0;
  let total = 0;
  return {
    add: (chunk: Buffer) => {
      const rest = chunk.subarray(total < half ? chunk.copy(beginning, total) : 0);
      total += chunk.length;
      end.push(rest);
      endBytes += rest.length;
      if (endBytes < limit) return;
      end.splice(0, end.length, Buffer.concat(end).subarray(-half));
      endBytes = half;
    },
    text() {
      const lost = total - 2 * half;
      const gap = Buffer.from(lost > 0 ? `\n[${formatBytes(lost)} left out]\n` : "");
      const parts = [beginning.subarray(0, total), gap, Buffer.concat(end).subarray(-half)];
      return Buffer.concat(parts).toString();
    },
  };
}
