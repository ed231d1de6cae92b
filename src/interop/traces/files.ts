import { existsSync, realpathSync } from "node:fs";
import { dirname, resolve, win32 } from "node:path";
import type * as z from "zod";
import { fail } from "../../base/errors.ts";
import { pathWithin } from "../../base/paths.ts";
import { readJsonFile } from "../../kinds/records/json-file.ts";
import { type Manifest, manifest, pathsIn } from "./manifest.ts";

export interface Trace {
  manifest: Manifest;
  /** Reads a file that the manifest names. */
  read: <Value>(path: string, schema: z.ZodType<Value>) => Promise<Value>;
}

/**
 * A manifest's paths start either at its own folder or, as State System writes them, at a
 * project's root. The one that holds more of the files is taken, and no path may leave it.
 */
export async function openTrace(cwd: string, file: string, root?: string): Promise<Trace> {
  const given = await readJsonFile(resolve(cwd, file), manifest, file);
  const own = dirname(resolve(cwd, file));
  const chosen = root === undefined ? undefined : requireFolder(resolve(cwd, root));
  const starts = chosen
    ? [chosen, own].filter((each) => pathWithin(chosen, realpathSync.native(each)))
    : [own, cwd];
  const found = (start: string) =>
    pathsIn(given).filter((path) => existsSync(place(start, path))).length;
  const start = realpathSync.native(
    starts.reduce((best, each) => (found(each) > found(best) ? each : best)),
  );
  const locate = (path: string) => confined(chosen ?? start, start, path);
  for (const path of pathsIn(given)) locate(path);
  return { manifest: given, read: (path, schema) => readJsonFile(locate(path), schema, path) };
}

function confined(root: string, start: string, path: string): string {
  const file = place(start, path);
  const isInside = !win32.isAbsolute(path) && pathWithin(root, file);
  if (isInside && !existsSync(file)) {
    fail(
      "NOT_FOUND",
      `The manifest names ${path}, which is not in ${start}.`,
      "Name the folder that its paths start from with --root.",
    );
  }
  if (isInside && pathWithin(root, realpathSync.native(file))) return file;
  return fail(
    "INVALID_INPUT",
    `The manifest names ${path}, which is not a relative path that stays inside ${root}.`,
    "Move the file there, or name a wider folder with --root.",
  );
}

/** A manifest written on Windows may part its folders with backslashes. */
function place(start: string, path: string): string {
  return resolve(start, path.replaceAll("\\", "/"));
}

function requireFolder(root: string): string {
  if (existsSync(root)) return realpathSync.native(root);
  return fail("NOT_FOUND", `There is no folder ${root}.`, "Give --root one that exists.");
}
