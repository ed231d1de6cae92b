import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fail, messageOf } from "../../base/errors.ts";
import { type GitOptions, git } from "../../base/git.ts";
import { limits } from "../../base/limits.ts";
import { quotedPath } from "./paths.ts";
import { inFolder, type Worktree } from "./worktree.ts";

/** Git with fixed settings: `args` go before the command. */
export interface Git extends GitOptions {
  args: string[];
}

export function run(
  where: GitOptions & Partial<Git>,
  args: readonly string[],
  input?: string | Uint8Array,
) {
  return git([...(where.args ?? []), ...args], { ...where, input });
}

export function withEnv(where: Git, env: NodeJS.ProcessEnv): Git {
  return { ...where, env: { ...where.env, ...env } };
}

/** A private folder that takes everything git writes, and is gone afterwards. */
export async function withScratch<T>(work: (scratch: string) => Promise<T>): Promise<T> {
  const scratch = await mkdtemp(join(tmpdir(), "countersign-")).catch((error: unknown) =>
    fail(
      "NO_TEMPORARY_FOLDER",
      `A temporary folder could not be made: ${messageOf(error)}`,
      "Set TMPDIR to a writable folder outside the repository.",
    ),
  );
  try {
    return await work(scratch);
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Scratch objects are read once, so they are written cheaply, and huge ones are streamed. */
const THROWAWAY_OBJECTS = {
  "core.looseCompression": 0,
  "pack.compression": 0,
  "core.fsync": "none",
  "core.bigFileThreshold": limits.capturedFileBytes,
  "core.packedGitWindowSize": "16m",
  "core.packedGitLimit": "64m",
};

const flags = (settings: Record<string, string | number | boolean>) =>
  Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]);

/**
 * The user's repository, with the settings that define its content (ignore rules, line endings,
 * filters), and without those that write to it, run its hooks or let git overlook an edit.
 */
export async function borrowRepository(
  worktree: Worktree,
  scratch: string,
  more?: string,
): Promise<Git> {
  const objects = join(scratch, "objects");
  await mkdir(join(objects, "info"), { recursive: true });
  const alternates = [worktree.objects, more ?? []].flat().map((path) => `${quotedPath(path)}\n`);
  await writeFile(join(objects, "info", "alternates"), alternates.join(""));
  return {
    ...inFolder(worktree.root, { GIT_OBJECT_DIRECTORY: objects }),
    args: flags({
      "core.hooksPath": join(scratch, "hooks"),
      "lfs.storage": join(scratch, "lfs"),
      "core.splitIndex": false,
      "core.fsmonitor": false,
      "core.untrackedCache": false,
      "core.ignoreStat": false,
      "core.checkStat": "default",
      "core.trustCtime": true,
      "core.safecrlf": false,
      ...THROWAWAY_OBJECTS,
      "maintenance.auto": false,
    }),
  };
}

/** A bare repository over the scratch folder's objects, which no setting or attribute reaches. */
export async function neutralRepository(objectFormat: string, scratch: string): Promise<Git> {
  const nothing = join(scratch, "nothing");
  const neutral = {
    ...inFolder(scratch, {
      GIT_DIR: scratch,
      GIT_CONFIG_GLOBAL: nothing,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_COUNT: undefined,
      GIT_CONFIG_PARAMETERS: undefined,
      GIT_ATTR_NOSYSTEM: "1",
      GIT_ATTR_SOURCE: undefined,
    }),
    args: flags({
      "core.attributesFile": nothing,
      "core.ignoreCase": false,
      ...THROWAWAY_OBJECTS,
      "fastimport.unpackLimit": 0,
    }),
  };
  // All that `git init --bare` would make, which spares a process.
  const config = `[core]\nrepositoryFormatVersion = 1\nbare = true\n[extensions]\nobjectFormat = ${objectFormat}\n`;
  await Promise.all([
    writeFile(join(scratch, "config"), config),
    writeFile(join(scratch, "HEAD"), "ref: refs/heads/main\n"),
    mkdir(join(scratch, "refs/heads"), { recursive: true }),
    mkdir(join(scratch, "objects/pack"), { recursive: true }),
  ]);
  return neutral;
}
