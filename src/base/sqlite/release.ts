import { setImmediate as nextTurn } from "node:timers/promises";

/**
 * Await it before renaming or removing a database that was closed here, which Windows refuses while
 * the file is open. The driver finalises a statement only when it is collected, and SQLite keeps
 * the file open until then.
 */
export async function releaseClosedDatabases(): Promise<void> {
  const [v8, vm] = await Promise.all([import("node:v8"), import("node:vm")]);
  v8.setFlagsFromString("--expose-gc");
  vm.runInNewContext("gc()");
  v8.setFlagsFromString("--no-expose-gc");
  // Finalisers run in the turn after a collection.
  await nextTurn();
  await nextTurn();
}
