import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fail } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { ledgerFile } from "../engines/sqlite/log.ts";
import { type Clone, familyStore, findClone, PLAIN_STORE, readLink } from "./clone.ts";
import { schemeOf } from "./engines.ts";
import { homePath } from "./home.ts";

export interface Place {
  /** The folder that holds the views, and the ledger too unless `engine` says otherwise. */
  store: string;
  /** Where another engine keeps the ledger. It may hold a password, so it is never printed. */
  engine?: string;
  /** The top of the worktree, or of the plain folder. */
  root: string;
}

export async function findPlace(
  cwd: string,
  chosen = process.env.COUNTERSIGN_STORE,
): Promise<Place> {
  if (!isFolder(cwd)) fail("INVALID_INPUT", `${cwd} is not a folder.`, "Name one that exists.");
  const clone = await findClone(cwd);
  if (chosen) return { root: (clone ?? plainPlace(cwd)).root, ...locate(cwd, chosen) };
  if (!clone) return plainPlace(cwd);
  if (existsSync(clone.ephemeralMark)) return { root: clone.root, store: clone.worktreeStore };
  if (hasUnmigratedStore(clone)) {
    fail(
      "LEFTOVER_STORE",
      `${clone.worktreeStore} holds a ledger, but this worktree is set to use the clone's.`,
      "`countersign store migrate` copies it there; `countersign store mode ephemeral` goes on using it.",
    );
  }
  return sharedPlace(clone);
}

/** The store of every worktree that is not ephemeral. */
export async function sharedPlace({ root, linkFile, defaultStore }: Clone): Promise<Place> {
  const link = await readLink(linkFile);
  if (!link) return { root, store: defaultStore };
  if ("address" in link) return { root, ...locate(root, link.address) };
  const store = familyStore(link.family);
  if (existsSync(ledgerFile(store))) return { root, store };
  return fail(
    "FAMILY_FORGOTTEN",
    `This clone is linked to the family "${link.family}", whose store is not at ${store}.`,
    "Check COUNTERSIGN_HOME. If the family is gone for good, `countersign store unlink` ends the link.",
  );
}

export function hasUnmigratedStore({ worktreeStore, migratedMark }: Clone): boolean {
  return existsSync(ledgerFile(worktreeStore)) && !existsSync(migratedMark);
}

/** What `--store` or a remote's address stands for. */
export function locate(cwd: string, given: string): Omit<Place, "root"> {
  const scheme = schemeOf(given);
  if (!scheme) return { store: resolve(cwd, given) };
  if (given.includes("://"))
    return { store: homePath("views", sha256(withoutPassword(given)).slice(0, 16)), engine: given };
  const store = resolve(cwd, given.slice(scheme.length + 1));
  return { store, engine: `${scheme}:${store}` };
}

export function withoutPassword(address: string): string {
  return address
    .replace(/^([^/]*\/\/[^:/@]*):.*@/, "$1@")
    .replace(/(?<=[?&]\w*password=)[^&]*/gi, "…");
}

/** Outside git, a subfolder uses the nearest store above it. */
function plainPlace(given: string): Place {
  // One folder must have one name, whatever its links and letter case: settings are filed under it.
  const cwd = realpathSync.native(given);
  for (let root = cwd; root !== dirname(root); root = dirname(root)) {
    if (isFolder(join(root, PLAIN_STORE))) return { store: join(root, PLAIN_STORE), root };
  }
  return { store: join(cwd, PLAIN_STORE), root: cwd };
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** Names a store's files in the user's own folder. */
export function storeIdOf({ store }: Place): string {
  return sha256(store).slice(0, 16);
}
