import { spawn } from "node:child_process";
import type { Log } from "../port.ts";

/** A log that is open in a process of its own. */
export interface ChildLog extends Pick<Log, "append" | "acquireLease"> {
  open: (place: string) => Promise<void>;
  /** SIGKILL. Resolves once the process is gone; unanswered calls reject with `PROCESS_ENDED`. */
  kill: () => Promise<void>;
  /** Closes its log. The process waits a moment for another case to use it, and then ends. */
  dismiss: () => Promise<void>;
}

interface Reply {
  call: number;
  value?: unknown;
  error?: { message: string; code?: string };
}

// The child only relays calls, so it is text: the suite then runs from source or from any bundle.
const RELAY = `
  let log;
  const open = async (place) => void (log = await (await import(process.argv[1])).open(place));
  process.on("disconnect", () => process.exit());
  process.on("message", async ({ call, method, args }) => {
    try {
      process.send({ call, value: await (method === "open" ? open(...args) : log[method](...args)) });
    } catch (error) {
      process.send({ call, error: { message: error.message, code: error.code } });
    }
  });
`;

const IDLE_MS = 10_000;

/** Starting a process and loading an engine costs more than most cases do. */
const idle = new Map<ChildLog, { moduleUrl: string; wake(): void }>();

export function childFor(moduleUrl: string): ChildLog {
  const [child, waiting] = [...idle].find(([, each]) => each.moduleUrl === moduleUrl) ?? [];
  waiting?.wake();
  return child ?? startChild(moduleUrl);
}

function startChild(moduleUrl: string): ChildLog {
  const child = spawn(process.execPath, ["--eval", RELAY, moduleUrl], {
    stdio: ["ignore", "ignore", "inherit", "ipc"],
    serialization: "advanced",
  });
  const unanswered = new Map<number, (reply: Reply) => void>();
  let calls = 0;

  const answer = (reply: Reply) => {
    unanswered.get(reply.call)?.(reply);
    unanswered.delete(reply.call);
  };
  const abandon = (call: number) =>
    answer({ call, error: { message: "The child process ended.", code: "PROCESS_ENDED" } });
  child.on("message", answer);
  const ended = new Promise((resolve) => child.on("close", resolve).on("error", resolve)).then(() =>
    [...unanswered.keys()].forEach(abandon),
  );

  async function relay<Result>(method: string, ...args: unknown[]): Promise<Result> {
    const call = calls++;
    const { value, error } = await new Promise<Reply>((resolve) => {
      unanswered.set(call, resolve);
      child.send({ call, method, args }, (failure) => failure && abandon(call));
    });
    if (error) throw Object.assign(new Error(error.message), error);
    return value as Result;
  }

  const log: ChildLog = {
    open: (place) => relay("open", place),
    append: (batch) => relay("append", batch),
    acquireLease: (...args) => relay("acquireLease", ...args),
    kill() {
      child.kill("SIGKILL");
      return ended;
    },
    dismiss: () => relay("close").then(rest, log.kill),
  };

  function rest(): void {
    const timer = setTimeout(() => idle.delete(log) && log.kill(), IDLE_MS);
    const handles = [child, child.channel];
    for (const handle of [timer, ...handles]) handle?.unref();
    const wake = () => {
      idle.delete(log);
      clearTimeout(timer);
      for (const handle of handles) handle?.ref();
    };
    idle.set(log, { moduleUrl, wake });
  }

  return log;
}
