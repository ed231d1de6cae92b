import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { CountersignError, fail, hasCode } from "../../base/errors.ts";
import { git } from "../../base/git.ts";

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
