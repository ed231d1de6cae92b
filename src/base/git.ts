import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { installed } from "./child.ts";
import { CountersignError, unless } from "./errors.ts";
import { splitter } from "./text.ts";

export interface GitOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  /** In a process group of its own, so that it finishes though ours is killed. */
  detached?: boolean;
}

/** A git hook inherits these, and they would point git at another repository than `cwd`'s. */
const INHERITED = [
  "GIT_DIR",
  "GIT_COMMON_DIR",
  "GIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_OBJECT_DIRECTORY",
  "GIT_QUARANTINE_PATH",
  "GIT_PREFIX",
  "GIT_DIFF_OPTS",
  "GIT_GLOB_PATHSPECS",
  "GIT_NOGLOB_PATHSPECS",
  "GIT_ICASE_PATHSPECS",
];
const UNSET = Object.fromEntries(INHERITED.map((name) => [name, undefined]));

/** Runs git without a shell. Read `stdout` to its end, then await `done`. */
export function spawnGit(args: readonly string[], { cwd, env, input, detached }: GitOptions) {
  const child = spawn(installed("git"), args, {
    cwd,
    // No optional locks: even a read would otherwise refresh the user's index.
    env: { ...process.env, ...UNSET, LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", ...env },
    windowsHide: true,
    detached,
    stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
  }) as ChildProcessByStdio<Writable | null, Readable, Readable>;
  // A git that exits early closes its input; its exit code reports the failure.
  child.stdin?.on("error", () => {}).end(input);
  const complaint = gather(child.stderr);
  const done = new Promise<number | null>((resolve, reject) => {
    child.on("close", resolve).on("error", (cause) => reject(cannotStart(cause)));
  }).then(async (exitCode) => {
    if (exitCode === 0) return;
    throw new CountersignError(
      "GIT_FAILED",
      `git failed: ${String(complaint()).trim() || `exit code ${exitCode}`}`,
      "Nothing was stored. Mend what git reports, then try again.",
    );
  });
  done.catch(() => {});
  return { stdout: child.stdout, done };
}

export async function git(args: readonly string[], options: GitOptions): Promise<Buffer> {
  const { stdout, done } = spawnGit(args, options);
  const output = gather(stdout);
  await done;
  return output();
}

/** Gives what the stream has sent so far. `stream/consumers` adds a millisecond to each git. */
function gather(stream: Readable): () => Buffer {
  const chunks: Buffer[] = [];
  stream.on("data", (chunk: Buffer) => chunks.push(chunk));
  return () => Buffer.concat(chunks);
}

/** Git's output without its last newline, or nothing if git fails or is missing. */
export async function askGit(args: readonly string[], options: GitOptions) {
  const answer = await unless(["GIT_FAILED", "GIT_MISSING"], git(args, options));
  return answer?.toString().replace(/\n$/, "");
}

function cannotStart(cause: Error): CountersignError {
  return new CountersignError(
    "GIT_MISSING",
    `git could not be started: ${cause.message}`,
    "Install git and put it on your PATH.",
    { cause },
  );
}

/** Git's output, split at each NUL, for a listing that may be too long to hold. */
export async function* gitRecords(args: readonly string[], options: GitOptions) {
  const { stdout, done } = spawnGit(args, options);
  const split = splitter("\0");
  for await (const chunk of stdout.setEncoding("utf8")) yield* split(chunk);
  await done;
}
