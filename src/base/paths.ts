import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import native, { join } from "node:path";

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
