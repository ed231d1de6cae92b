import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fail } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { ledgerFile } from "../engines/sqlite/log.ts";
import {
  type Clone,
  familyStore,
  findClone,
  MIGRATED_MARK,
  PLAIN_STORE,
  readLink,
} from "./clone.ts";
import { isStore, schemeOf } from "./engines.ts";
import { homePath, readIfThere } from "./home.ts";

export interface Place {
  /** The folder that holds the views, and the ledger too unless `engine` says otherwise. */
  store: string;
  /** Where another engine keeps the ledger. It may hold a password, so it is never printed. */
  engine?: string;
  /** The top of the worktree, or of the plain folder. */
  root: string;
  /** Whether the switches that chose this store still stand. Absent where it was named outright. */
  isCurrent?: () => boolean;
}

export async function findPlace(
  cwd: string,
  chosen = process.env.COUNTERSIGN_STORE,
): Promise<Place> {
  if (!isFolder(cwd)) fail("INVALID_INPUT", `${cwd} is not a folder.`, "Name one that exists.");
  const clone = await findClone(cwd);
  if (chosen) return { root: (clone ?? plainPlace(cwd)).root, ...locate(cwd, chosen) };
  if (!clone) {
    const place = plainPlace(cwd);
    const migrated = join(place.root, ".git", MIGRATED_MARK);
    return { ...place, isCurrent: () => !existsSync(migrated) };
  }
  const isEphemeral = () => existsSync(clone.ephemeralMark);
  if (isEphemeral())
    return { root: clone.root, store: clone.worktreeStore, isCurrent: isEphemeral };
  if (hasUnmigratedStore(clone)) {
    fail(
      "LEFTOVER_STORE",
      `${clone.worktreeStore} holds a ledger, but this worktree is set to use the clone's.`,
      "`countersign store migrate` copies it there; `countersign store mode ephemeral` goes on using it.",
    );
  }
  const link = readIfThere(clone.linkFile);
  const isCurrent = () => !isEphemeral() && readIfThere(clone.linkFile) === link;
  return { ...(await sharedPlace(clone)), isCurrent };
}

/** The store of every worktree that is not ephemeral. */
export async function sharedPlace({ root, linkFile, defaultStore }: Clone): Promise<Place> {
  const link = await readLink(linkFile);
  if (!link) return { root, store: defaultStore };
  if ("address" in link) {
    const moved = { root, ...locate(root, link.address) };
    if (moved.engine || isStore(moved.store)) return moved;
    fail(
      "STORE_MISSING",
      `This clone's store was moved to ${moved.store}, and is not there.`,
      "Put it back, or mount its disk. If it is gone for good, `countersign store unlink` ends the link.",
    );
  }
  const store = familyStore(link.family);
  if (isStore(store)) return { root, store };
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

/** What `--store` would name it by, as it may be printed or kept. */
export function addressOf({ store, engine }: Omit<Place, "root">): string {
  return withoutPassword(engine ?? store);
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

/** The user's settings of one sort for a store. They are outside it, where no pull or sync reaches. */
export function settingsFileOf(place: Place, sort: string): string {
  return homePath(sort, `${storeIdOf(place)}.json`);
}
