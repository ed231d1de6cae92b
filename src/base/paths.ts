import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, readdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import native, { join } from "node:path";
import { unless } from "./errors.ts";

/**
 * `path` relative to `folder` with forward slashes, "." for the folder itself, or nothing if
 * it is outside. Links are not followed: for that, give it what `realpathSync.native` returns.
 */
export function pathWithin(
  folder: string,
  path: string,
  platform = process.platform,
): string | undefined {
  const paths = platform === "win32" ? native.win32 : native.posix;
  // macOS opens a name with its accents composed or not, and git there records it composed.
  const normalized = (name: string) => (platform === "darwin" ? name.normalize() : name);
  const way = paths.relative(normalized(folder), normalized(path));
  const parts = way.split(paths.sep);
  return parts[0] === ".." || paths.isAbsolute(way) ? undefined : parts.join("/") || ".";
}

export async function filesIn(folder: string): Promise<string[]> {
  return existsSync(folder) ? (await readdir(folder)).sort().map((name) => join(folder, name)) : [];
}

/** A crash leaves the old file or the new one, and a link keeps pointing where it did. */
export async function replaceFile(path: string, bytes: Uint8Array): Promise<void> {
  const existing = await unless(["ENOENT"], stat(path));
  if (existing && !existing.isFile()) throw new Error("it is not a regular file");
  const target = existing ? await realpath(path) : path;
  const temporary = `${target}.${randomUUID().slice(0, 8)}.tmp`;
  try {
    await writeFile(temporary, bytes, { flush: true });
    if (existing) await chmod(temporary, existing.mode);
    await rename(temporary, target);
  } finally {
    await rm(temporary, { force: true });
  }
}
