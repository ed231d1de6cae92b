import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const CLI = fileURLToPath(new URL("../../dist/cli.cjs", import.meta.url));
export const AGENT = "agent:builder";
export const PERSON = "person:reviewer@example.com";

export function start(cwd, args, options = {}) {
  const { actor, env, input = "", node = process.execPath, cli = CLI } = options;
  const child = spawn(node, [cli, ...args], {
    cwd,
    env: { ...process.env, ...(actor && { COUNTERSIGN_ACTOR: actor }), ...env },
  });
  child.stdin.on("error", () => {}).end(input);
  return child;
}

/** Runs the built program to its end. */
export async function run(cwd, args, options) {
  const child = start(cwd, args, options);
  const [bytes, stderr, [exitCode]] = await Promise.all([
    buffer(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { exitCode, bytes, stdout: bytes.toString(), stderr };
}

/** `as(cwd, actor)("inbox")` gives the command's JSON, with the process's exit code as `exit`. */
export function as(cwd, actor, options) {
  return async (...args) => {
    const { exitCode, stdout, stderr } = await run(cwd, ["--json", ...args], { ...options, actor });
    if (!stdout) throw new Error(`countersign ${args.join(" ")} printed no JSON: ${stderr}`);
    return { ...JSON.parse(stdout), exit: exitCode };
  };
}

/** Starts a command that prints a `url` and keeps serving; it is stopped when the test ends. */
export async function serve(cwd, options, args = ["open", "--port", "0"]) {
  const quiet = args[0] === "serve" ? [] : ["--no-browser"];
  const child = start(cwd, [...args, ...quiet, "--json"], options);
  const ended = once(child, "close");
  const stop = (signal) => child.kill(signal) && ended;
  onTestFinished(() => stop("SIGTERM"));
  const stderr = text(child.stderr);
  const failed = stderr.then((said) => Promise.reject(new Error(`It ended early: ${said}`)));
  const [printed] = await Promise.race([once(child.stdout, "data"), failed]);
  const { url, error } = JSON.parse(printed);
  if (error) throw new Error(error.message);
  const { origin, searchParams } = new URL(url);
  return { url, origin, token: searchParams.get("token"), stop, stderr };
}
