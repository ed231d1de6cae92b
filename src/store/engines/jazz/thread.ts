import { createRequire } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { fail } from "../../../base/errors.ts";
import { limits } from "../../../base/limits.ts";
import { definition } from "./tables.ts";

export type Method = "open" | "close" | "select" | "put" | "commit";

interface Reply {
  call: number;
  value?: unknown;
  error?: { message: string };
}

export type Thread = <Result>(method: Method, ...args: unknown[]) => Promise<Result>;

let running: Thread | undefined;

/**
 * Jazz changes process-wide state: it prints to standard output, closes its stores on Ctrl-C and
 * takes telemetry addresses from the environment. A thread has a console and an environment of
 * its own, and gets no signals.
 */
export function jazzThread(manifest: string): Thread {
  return (running ??= start(manifest));
}

function start(manifest: string): Thread {
  // Jazz's native half reads this from the process, and else reports slow queries on standard error.
  process.env.JAZZ_SLOW_QUERY_MS ??= "0";
  const worker = new Worker(new URL("jazz-relay.mjs", import.meta.url), {
    execArgv: [],
    workerData: { manifest, definition, timeoutMs: limits.lockWaitMs },
    // Otherwise Jazz compares these tables with those of any Jazz app in the working folder.
    env: { JAZZ_APP_DIR: dirname(manifest) },
  });
  const unanswered = new Map<number, (reply: Reply) => void>();
  let calls = 0;
  let crash: Error | undefined;

  const answer = (reply: Reply) => {
    unanswered.get(reply.call)?.(reply);
    unanswered.delete(reply.call);
    if (unanswered.size === 0) worker.unref();
  };
  worker.on("message", answer).on("error", (error) => {
    [crash, running] = [error, undefined];
    for (const call of unanswered.keys()) answer({ call, error });
  });

  return async <Result>(method: Method, ...args: unknown[]) => {
    if (crash) throw crash;
    const call = calls++;
    const { value, error } = await new Promise<Reply>((resolve) => {
      worker.postMessage({ call, method, args });
      unanswered.set(call, resolve);
      worker.ref();
    });
    if (error) throw Object.assign(new Error(error.message), error);
    return value as Result;
  };
}

/** Exact, since Jazz is in beta. package.json names the same version. */
const VERSION = "2.0.0-beta.0";

/**
 * The manifest of the Jazz in `installFolder`, or else beside this program. The folder is what
 * works however Countersign was installed: in a clone, npm will not add an optional peer.
 */
export function findJazz(installFolder: string): string {
  const load = createRequire(import.meta.url);
  const paths = [installFolder, fileURLToPath(new URL(".", import.meta.url))];
  const install = `Run: npm install --ignore-scripts --prefix "${installFolder}" --save-exact jazz-tools@${VERSION}`;
  let manifest: string;
  try {
    manifest = load.resolve("jazz-tools/package.json", { paths });
  } catch {
    return fail("ENGINE_MISSING", "Jazz is optional, and is not installed.", install);
  }
  const { version } = load(manifest);
  if (version === VERSION) return manifest;
  return fail("ENGINE_MISSING", `Jazz ${version} is installed, not ${VERSION}.`, install);
}
