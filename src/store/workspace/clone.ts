import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { findCheckout } from "./checkout.ts";
import { homePath, readSettings } from "./home.ts";

export const PLAIN_STORE = join(".countersign", "data");
export const MIGRATED_MARK = "countersign-migrated";

export const familyName = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9][\w.-]{0,63}$/, "a family's name is letters, digits, dots and dashes");

const link = z.union([z.object({ family: familyName }), z.object({ address: z.string() })]);
export type Link = z.output<typeof link>;

export type Clone = NonNullable<Awaited<ReturnType<typeof findClone>>>;

/** Where a clone's stores and switches are. Switches are in git's folder, out of any commit's reach. */
export async function findClone(cwd: string) {
  const checkout = await findCheckout(realpathSync.native(cwd));
  if (!checkout) return undefined;
  const { commonDir, gitDir, root } = checkout;
  return {
    root,
    /** Every worktree shares it, and `git status` never shows it. */
    defaultStore: join(commonDir, "countersign"),
    worktreeStore: join(root, PLAIN_STORE),
    linkFile: join(commonDir, "countersign-link.json"),
    ephemeralMark: join(gitDir, "countersign-ephemeral"),
    /** Says that the worktree's store has been copied out, and is only kept. */
    migratedMark: join(gitDir, MIGRATED_MARK),
  };
}

export async function readLink(file: string): Promise<Link | undefined> {
  return existsSync(file) ? readSettings(file, link) : undefined;
}

export function familyStore(name: string): string {
  return homePath("families", name);
}
