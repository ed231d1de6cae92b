import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { fail, messageOf } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";
import { releaseClosedDatabases } from "../../base/sqlite/release.ts";
import { ledgerFile } from "../../store/engines/sqlite/log.ts";
import { requirePerson } from "../../store/workspace/actor.ts";
import { type Clone, findClone, PLAIN_STORE } from "../../store/workspace/clone.ts";
import { ignoreItself } from "../../store/workspace/open.ts";
import { hasUnmigratedStore, sharedPlace } from "../../store/workspace/place.ts";
import { headAt, type Mover, moveHistory } from "./copy.ts";

/** An ephemeral worktree keeps a store of its own, which goes when the worktree does. */
export async function setMode({ cwd }: Mover, mode: "ephemeral" | "shared") {
  const clone = await requireClone(cwd);
  const own = { root: clone.root, store: clone.worktreeStore };
  if (mode === "ephemeral") {
    await hideFromGit(clone);
    await rm(clone.migratedMark, { force: true });
    await writeFile(clone.ephemeralMark, "");
    return { mode, store: own.store };
  }
  if (hasUnmigratedStore(clone) && (await headAt(own)) > 0) {
    fail(
      "LEFTOVER_STORE",
      "This worktree's own store holds events.",
      "`countersign store migrate` copies them to the clone's, and switches.",
    );
  }
  const { store } = await sharedPlace(clone);
  await leaveWorktreeStore(clone);
  return { mode, store };
}

export async function migrate(mover: Mover, { retireSource = false }) {
  requirePerson(mover);
  const clone = await requireClone(mover.cwd);
  if (!existsSync(ledgerFile(clone.worktreeStore))) {
    fail("NOT_FOUND", "This worktree has no store of its own.", "There is nothing to migrate.");
  }
  await hideFromGit(clone);
  const to = await sharedPlace(clone);
  const leaving = to.store === clone.defaultStore ? undefined : "Migrating to a linked store";
  const from = { root: clone.root, store: clone.worktreeStore };
  const { position, ...copied } = await moveHistory(mover, { from, to, leaving }, () =>
    leaveWorktreeStore(clone),
  );
  if (retireSource) await deleteStore(from.store, position);
  return { ...copied, kept: ifKept(from.store) };
}

export function ifKept(store: string): string | null {
  return existsSync(store) ? store : null;
}

/**
 * Deletes a store, unless it has events past `copied`. It is moved aside first: that stops a writer
 * which named it with `--store`, and on Windows fails whole where deleting would half succeed.
 */
export async function deleteStore(store: string, copied = Infinity): Promise<void> {
  if (!existsSync(store)) return;
  const aside = `${store}.${randomUUID()}`;
  const busy = (what: string): never =>
    fail("STORE_BUSY", what, "Close whatever has that store open, then run this again.");
  await releaseClosedDatabases();
  await rename(store, aside).catch((error: unknown) =>
    busy(`${store} was not deleted: ${messageOf(error)}`),
  );
  const hasMore = copied !== Infinity && (await headAt({ store: aside })) > copied;
  await releaseClosedDatabases();
  if (!hasMore) return rm(aside, { recursive: true });
  const kept = await rename(aside, store).then(
    () => store,
    () => aside,
  );
  busy(`Something wrote to the old store after it was copied, so it is kept at ${kept}.`);
}

export async function requireClone(cwd: string): Promise<Clone> {
  return (
    (await findClone(cwd)) ??
    fail(
      "NOT_A_REPOSITORY",
      `${cwd} is not in a git repository.`,
      "Outside git, name a store with --store.",
    )
  );
}

async function leaveWorktreeStore({ migratedMark, ephemeralMark }: Clone): Promise<void> {
  await writeFile(migratedMark, "");
  await rm(ephemeralMark, { force: true });
}

/** A committed ledger would count as written here, with all its decisions. */
async function hideFromGit({ root, worktreeStore }: Clone): Promise<void> {
  if (await askGit(["ls-files", "--", PLAIN_STORE], { cwd: root })) {
    fail(
      "INVALID_INPUT",
      `git tracks files in ${PLAIN_STORE}, so that store is not this machine's own.`,
      "Move the folder out of the repository, and `countersign sync` with it.",
    );
  }
  await mkdir(worktreeStore, { recursive: true, mode: 0o700 });
  ignoreItself(worktreeStore);
}
