import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { PLAIN_STORE } from "./clone.ts";

/** Outside git's own folder, and with nobody else's files in it. Ask before the store is opened. */
export function isOwnFolder(store: string): boolean {
  if (store.split(sep).includes(".git")) return false;
  return store.endsWith(PLAIN_STORE) || !existsSync(store) || readdirSync(store).length === 0;
}

/** So that no `git add`, today or after a `git init`, commits the ledger. */
export function ignoreItself(store: string): void {
  try {
    writeFileSync(join(store, ".gitignore"), "*\n", { flag: "wx" });
  } catch (error) {
    // A store that cannot be written can still be read.
    if (!hasCode(error, "EEXIST", "EACCES", "EPERM", "EROFS", "ENOSPC")) throw error;
  }
}
