import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
// @ts-expect-error: it ships no types
import parseForPlatform from "cross-spawn/lib/parse.js";
import { fail } from "./errors.ts";

/** How long output may trail the exit. A daemon that the child left behind never closes it. */
const TRAILING_OUTPUT_MS = 1_000;

/** What to give `spawn`. It is plain data, so that another process can do the starting. */
export interface Launch {
  command: string;
  args: string[];
  options: Pick<SpawnOptions, "windowsHide" | "windowsVerbatimArguments"> & { cwd: string };
}

/**
 * A user's command, whose words no shell may interpret. On Windows `npm` and its like are batch
 * files, which only cmd.exe can start, so there each word is escaped for it.
 */
export function launchOf([command = "", ...args]: readonly string[], cwd: string): Launch {
  const plain = { command, args, options: { cwd, windowsHide: true } };
  const found: Launch & { file?: string } = parseForPlatform(command, args, plain.options);
  // Through cmd.exe, a missing program would pass for one that failed.
  return found.file ? found : plain;
}

/** Starts a user's command with no input. */
export function startChild(words: readonly string[], cwd: string) {
  const { command, args, options } = launchOf(words, cwd);
  return spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
}

export function notStarted([program]: readonly string[], cause: string, hint: string): never {
  const why = cause.endsWith("ENOENT") ? "there is no such program" : cause;
  return fail("COMMAND_NOT_STARTED", `"${program}" could not be started: ${why}.`, hint);
}

/** A program that we run ourselves. Windows would prefer one in the folder under review. */
export function installed(name: string, { platform, env } = process): string {
  if (platform !== "win32") return name;
  const folders = (env.PATH ?? "").replaceAll('"', "").split(";").filter(isAbsolute);
  const files = folders.map((folder) => join(folder, `${name}.exe`));
  return files.find(existsSync) ?? files[0] ?? name;
}

/** Call it before the child can have ended. Resolves once it has, and its output has too. */
export function finished(child: ChildProcess): Promise<unknown> {
  child.once("exit", () => {
    const giveUp = () => [child.stdout, child.stderr].map((stream) => stream?.destroy());
    setTimeout(giveUp, TRAILING_OUTPUT_MS).unref();
  });
  return new Promise((resolve) => child.once("close", resolve));
}
