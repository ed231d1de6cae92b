import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { askGit } from "../../base/git.ts";
import { homePath, readSettings } from "./home.ts";

export const PLAIN_STORE = join(".countersign", "data");

export const familyName = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9][\w.-]{0,63}$/, "a family's name is letters, digits, dots and dashes");

const link = z.union([z.object({ family: familyName }), z.object({ address: z.string() })]);
export type Link = z.output<typeof link>;

export type Clone = NonNullable<Awaited<ReturnType<typeof findClone>>>;

/** Where a clone's stores and switches are. Switches are in git's folder, out of any commit's reach. */
export async function findClone(cwd: string) {
  const answer = await askGit(["rev-parse", "--git-common-dir", "--git-dir", "--show-cdup"], {
    cwd,
  });
  if (answer === undefined) return undefined;
  const from = realpathSync.native(cwd);
  const [commonDir = from, gitDir = from, root = from] = answer
    .split("\n")
    .map((path) => resolve(from, path));
  return {
    root,
    /** Every worktree shares it, and `git status` never shows it. */
    defaultStore: join(commonDir, "countersign"),
    worktreeStore: join(root, PLAIN_STORE),
    linkFile: join(commonDir, "countersign-link.json"),
    ephemeralMark: join(gitDir, "countersign-ephemeral"),
    /** Says that the worktree's store has been copied out, and is only kept. */
    migratedMark: join(gitDir, "countersign-migrated"),
  };
}

export async function readLink(file: string): Promise<Link | undefined> {
  return existsSync(file) ? readSettings(file, link) : undefined;
}

export function familyStore(name: string): string {
  return homePath("families", name);
}
