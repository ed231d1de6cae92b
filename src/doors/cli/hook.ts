import { once } from "node:events";
import { writeFileSync, writeSync } from "node:fs";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { clientNames, clients } from "../../agents/clients/index.ts";
import type { HookAnswer, HookOptions } from "../../agents/hooks/events.ts";
import { answerToFailure, type Host, respond } from "../../agents/hooks/respond.ts";
import { explain } from "../../base/errors.ts";
import type { ProcessSession } from "./session.ts";

/** Within what `setup` has clients allow. A wait for the person does not count. */
const DEADLINE_SECONDS = 25;
/** A client writes its event as it starts the hook. */
const SILENCE_MS = 1000;

const DETACHED = "COUNTERSIGN_HOOK_DETACHED";

interface HookFlags extends Partial<HookOptions> {
  store?: string;
  /** The folder that `-C` names, in place of the event's. */
  cwd?: string;
}

/** A hook runs for each tool call, so the form that `setup` writes skips the command line's start. */
export async function ranAsHook(args: string[]): Promise<boolean> {
  const { values, positionals } = parseArgs({
    args,
    strict: false,
    options: { store: { type: "string" } },
  });
  const { store, wait, guard, ...others } = values;
  const name = clientNames.find((each) => positionals.join(" ") === `hook ${each}`);
  if (!name || Object.keys(others).length > 0 || typeof store === "boolean") return false;
  await runHook(name, { store, wait: Boolean(wait), guard: Boolean(guard) });
  return true;
}

/** Answers the event on standard input. It ends with exit code 0, whatever happens. */
export async function runHook(name: keyof typeof clients, flags: HookFlags): Promise<void> {
  const client = clients[name];
  let read: ReturnType<typeof client.read>;
  let input = "";
  try {
    input = await readEvent(flags);
    read = client.read(JSON.parse(input.trim() || "{}"));
  } catch (error) {
    process.stderr.write(`Countersign cannot read this hook's input: ${explain(error).message}\n`);
  }
  if (!read) return;
  const { event } = read;
  if (event.type === "shell-end" && !process.env[DETACHED]) return runDetached(input);
  const conversation = { ...read.conversation, cwd: flags.cwd ?? read.conversation.cwd };
  const options = { wait: flags.wait ?? false, guard: flags.guard ?? false };
  const printed = (answer: HookAnswer) => {
    const output = client.write(event, answer);
    return output ? `${JSON.stringify(output)}\n` : "";
  };

  const giveUp = () => {
    const cause = `It took over ${DEADLINE_SECONDS} seconds.`;
    writeSync(1, printed(answerToFailure(conversation, event, options, cause)));
    process.exit(0);
  };
  let deadline = setTimeout(giveUp, DEADLINE_SECONDS * 1000);
  const sessions = new Map<string, ProcessSession>();
  const host: Host = {
    async open(cwd) {
      const { ProcessSession } = await import("./session.ts");
      const session = sessions.get(cwd) ?? new ProcessSession();
      sessions.set(cwd, session);
      session.flags = { C: cwd, store: flags.store };
      return { ...(await session.caller()), actor: `agent:${name}`, report: undefined };
    },
    async showing(page, work) {
      const { FAREWELL_MS, present } = await import("./present.ts");
      const [session] = sessions.values();
      const shown = session && (await present(session, page, { browser: true }));
      if (shown) tellPerson(`Countersign waits for your decision at ${shown.url.split("?")[0]}`);
      clearTimeout(deadline);
      try {
        return await work();
      } finally {
        deadline = setTimeout(giveUp, DEADLINE_SECONDS * 1000);
        if (shown?.close) await sleep(FAREWELL_MS).then(shown.close);
      }
    },
  };

  const answer = await respond(host, conversation, event, options).catch((error: unknown) => {
    const { message, hint } = explain(error);
    return answerToFailure(conversation, event, options, `${message} ${hint}`);
  });
  clearTimeout(deadline);
  const output = printed(answer);
  // A client that has gone needs no answer.
  if (output) process.stdout.on("error", () => {}).write(output);
  await Promise.allSettled([...sessions.values()].map((session) => session.close()));
}

/** For an event that needs no answer, so that the agent need not wait for git to read the tree. */
async function runDetached(input: string): Promise<void> {
  const { spawn } = await import("node:child_process");
  const child = spawn(process.execPath, process.argv.slice(1), {
    env: { ...process.env, [DETACHED]: "1" },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  child.on("error", () => {}).unref();
  child.stdin.on("error", () => {}).end(input);
}

/** A script may leave the input open with no event on it. A guard or a wait is always sent one. */
async function readEvent({ wait, guard }: HookFlags): Promise<string> {
  const { stdin } = process;
  if (stdin.isTTY) return "";
  let event = "";
  const ended = once(
    stdin.setEncoding("utf8").on("data", (text) => (event += text)),
    "end",
  );
  // After a pause of this process, input that came meanwhile is read before the next turn.
  await Promise.race([ended, sleep(SILENCE_MS, null, { ref: false }).then(() => nextTurn())]);
  if (event || wait || guard) await ended;
  stdin.destroy();
  return event;
}

/** A client shows a hook's output only once it has ended, so this goes to the terminal itself. */
function tellPerson(line: string): void {
  try {
    writeFileSync(process.platform === "win32" ? "\\\\.\\CON" : "/dev/tty", `\r\n${line}\r\n`, {
      flag: "r+",
    });
  } catch {
    // There is no terminal. The browser and the inbox show it.
  }
}
