import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { ROUND_STEPS } from "./work.js";

const WRITER = fileURLToPath(new URL("writer.js", import.meta.url));

/** A process that carries on after `ids`. `wrapper` is a command to start it through. */
export function startWriter(store, writer, ids, { remote = "", wrapper = [] }) {
  const own = [process.execPath, WRITER, store, remote, writer, `${ids.length}`];
  const [program, ...args] = [...wrapper, ...own, ...ids.slice(-ROUND_STEPS)];
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  async function* messages() {
    for await (const line of createInterface({ input: child.stdout })) yield JSON.parse(line);
  }
  return { messages: messages(), kill: () => child.kill("SIGKILL"), ended: once(child, "close") };
}
