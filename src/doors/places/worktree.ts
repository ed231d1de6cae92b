import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { fail, messageOf } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";
import { ledgerFile } from "../../store/engines/sqlite/log.ts";
import { requirePerson } from "../../store/workspace/actor.ts";
import { type Clone, findClone, PLAIN_STORE } from "../../store/workspace/clone.ts";
import { hasUnmigratedStore, sharedPlace } from "../../store/workspace/place.ts";
import { ignoreItself } from "../../store/workspace/self-ignore.ts";
import { copyHistory, type Mover, opened } from "./copy.ts";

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
  if (hasUnmigratedStore(clone) && (await opened(own, ({ ledger }) => ledger.log.head())) > 0) {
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
  const copied = await copyHistory(mover, {
    from: { root: clone.root, store: clone.worktreeStore },
    to,
    leaving,
  });
  await leaveWorktreeStore(clone);
  return { ...copied, kept: await keepOrRetire(clone.worktreeStore, retireSource) };
}

/** Where the old copy still is, if anywhere. */
export async function keepOrRetire(store: string, retire: boolean): Promise<string | null> {
  if (retire && existsSync(store)) await deleteStore(store);
  return existsSync(store) ? store : null;
}

/** Moved aside first: on Windows that fails whole while it is open, where deleting would half succeed. */
export async function deleteStore(store: string): Promise<void> {
  const aside = `${store}.${randomUUID()}`;
  await rename(store, aside).catch((error: unknown) =>
    fail(
      "STORE_BUSY",
      `${store} was not deleted: ${messageOf(error)}`,
      "Close whatever has the store open, then delete that folder.",
    ),
  );
  await rm(aside, { recursive: true });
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
