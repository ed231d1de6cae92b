import { existsSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fail, messageOf } from "../../base/errors.ts";
import { git } from "../../base/git.ts";
import { pathWithin } from "../../base/paths.ts";
import { isCredentialFile } from "./credentials.ts";

/**
 * The files whose text on disk git would not store, each with the reason. The ledger travels as
 * the repository does, so it must not store that text either. Paths are absolute, with no links.
 */
async function withheldByGit(files: readonly string[]): Promise<Map<string, string>> {
  const checkouts = new Map<string, string[]>();
  for (const file of files) {
    const root = checkoutOf(dirname(file));
    if (root && !checkouts.get(root)?.push(file)) checkouts.set(root, [file]);
  }
  const withheld = new Map<string, string>();
  for (const [root, inside] of checkouts) {
    // "./" keeps a leading colon from being read as pathspec magic.
    const paths = inside.map((file) => `./${pathWithin(root, file)}`);
    const [ignored, attributes] = await Promise.all([
      askAbout(root, ["check-ignore"], paths).then((fields) => new Set(fields)),
      askAbout(root, ["check-attr", "filter"], paths),
    ]);
    for (const [index, file] of inside.entries()) {
      const filter = filterNamed(attributes[index * 3 + 2]);
      if (ignored.has(paths[index] ?? "")) withheld.set(file, "git ignores it");
      else if (filter) withheld.set(file, `git stores it only through the ${filter} filter`);
    }
  }
  return withheld;
}

/** For a file that is to be stored whole. `name` is as the user typed it. */
export async function refuseWithheld(file: string, name: string): Promise<void> {
  // A pipe has no real path, and is no file of a checkout.
  const [reason] = (await withheldByGit([await realpath(file).catch(() => file)])).values();
  if (!reason) return;
  fail(
    "INVALID_INPUT",
    `${name} cannot go into the ledger: ${reason}.`,
    "Nothing was stored. If the text may be shared, use a copy that git would store as it is, such as one outside the repository.",
  );
}

/** As `withheldByGit`, for files that nobody asked to store whole: credentials are left out too. */
export async function withheldAmong(files: readonly string[]): Promise<Map<string, string>> {
  const withheld = await withheldByGit(files);
  for (const file of files) {
    if (await isCredentialAt(file)) withheld.set(file, "files of its name hold credentials");
  }
  return withheld;
}

export function isCredentialAt(file: string): Promise<boolean> {
  return isCredentialFile(file.replaceAll("\\", "/"), () => readFile(file).catch(() => undefined));
}

/** The filter that a value of git's `filter` attribute names, if any. */
export function filterNamed(value = "unspecified"): string | undefined {
  return ["unspecified", "unset", "set"].includes(value) ? undefined : value;
}

/** The nearest one, since a submodule has rules of its own. */
function checkoutOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder));
}

async function askAbout(cwd: string, command: string[], paths: readonly string[]) {
  const input = paths.map((path) => `${path}\0`).join("");
  const options = { cwd, input, env: { GIT_LITERAL_PATHSPECS: undefined } };
  try {
    return String(await git([...command, "-z", "--stdin"], options)).split("\0");
  } catch (error) {
    // That is how `check-ignore` says "none". Any other failure must not pass for that answer.
    if (messageOf(error).endsWith("exit code 1")) return [];
    throw error;
  }
}
