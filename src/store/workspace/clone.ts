import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { CountersignError, fail, hasCode } from "../../base/errors.ts";
import { git } from "../../base/git.ts";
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

/** What marks the top of a working copy that git does not see, and so would search past. */
const OTHER_SYSTEMS = { ".jj": "jj", ".hg": "Mercurial", ".sl": "Sapling" };

/**
 * The git checkout that `from` is in, or nothing outside one. Where git refuses the nearest, or
 * would answer for one further up, this fails: any other tree or store would be the wrong one.
 */
export async function findCheckout(from: string) {
  const found = await askWhere(from);
  if (found instanceof CountersignError && /safe\.(directory|bareRepository)/.test(found.message))
    throw refused(from, found.message);
  const checkout = found instanceof CountersignError ? undefined : found;
  for (let top = from; top !== checkout?.root && top !== dirname(top); top = dirname(top)) {
    if (checkout?.gitDir === join(top, ".git")) break;
    if (holdsRepository(top)) {
      // One that git opens when asked there is past a ceiling or a mount point, where it stops.
      const own = await askWhere(top);
      if (own instanceof CountersignError) throw refused(top, own.message, own.code);
      if (own.gitDir === checkout?.gitDir && own.root !== top)
        throw refused(top, "Its .git folder is damaged.");
      break;
    }
    const other = Object.entries(OTHER_SYSTEMS).find(([mark]) => existsSync(join(top, mark)));
    if (other && checkout && top.startsWith(checkout.root)) {
      fail(
        "NOT_A_REPOSITORY",
        `${top} is a ${other[1]} workspace with no .git of its own, so git sees ${checkout.root} in its place.`,
        "Work in a git checkout, such as one from `git worktree add`, or move the workspace out of this one.",
      );
    }
  }
  return checkout;
}

async function askWhere(cwd: string) {
  try {
    const answer = await git(["rev-parse", "--git-common-dir", "--git-dir", "--show-cdup"], {
      cwd,
    });
    const [commonDir = cwd, gitDir = cwd, root = cwd] = String(answer)
      .split("\n")
      .map((path) => resolve(cwd, path));
    return { commonDir, gitDir, root };
  } catch (error) {
    if (error instanceof CountersignError && hasCode(error, "GIT_FAILED", "GIT_MISSING"))
      return error;
    throw error;
  }
}

/** A sandbox may leave an empty `.git` in any folder that it protects. */
function holdsRepository(folder: string): boolean {
  const dotGit = join(folder, ".git");
  const stats = statSync(dotGit, { throwIfNoEntry: false });
  if (stats?.isFile()) return stats.size > 0;
  return ["HEAD", "objects", "countersign"].some((name) => existsSync(join(dotGit, name)));
}

function refused(top: string, cause: string, code: Uppercase<string> = "GIT_FAILED") {
  return new CountersignError(
    code,
    `${top} is in a git repository that git will not open. ${cause}`,
    "Nothing was stored. Mend that until `git status` works there, then try again.",
  );
}
