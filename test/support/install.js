import { execFile } from "node:child_process";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { inject } from "vitest";
import { launchOf } from "../../src/base/child.ts";
import { repository } from "./folders.js";

export const checkout = join(import.meta.dirname, "../..");

/** The Node programs to try an install with, listed like the folders of PATH. */
export const nodes = process.env.COUNTERSIGN_TEST_NODES?.split(delimiter) ?? [process.execPath];

/** Whatever tried to compile would fail: node-gyp finds all its tools through these. */
const NO_COMPILER = Object.fromEntries(
  ["CC", "CXX", "MAKE", "NODE_GYP_FORCE_PYTHON"].map((name) => [name, "no-compiler-here"]),
);

/** Runs a command to its end, and fails with all that it printed. */
export function exec(cwd, ...words) {
  const { command, args, options } = launchOf(words, cwd);
  const env = {
    ...process.env,
    ...NO_COMPILER,
    NODE_PATH: undefined,
    NODE_EXTRA_CA_CERTS: inject("extraCertificates"),
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  return promisify(execFile)(command, args, { ...options, env }).catch((error) => {
    throw new Error(error.message + error.stdout);
  });
}

/** A repository whose one commit holds the checkout's files as they are now, committed or not. */
export function snapshotOfCheckout() {
  const repo = repository();
  repo.git("--work-tree", checkout, "add", "--all");
  repo.git("commit", "--quiet", "--message", "Snapshot");
  return repo.root;
}
