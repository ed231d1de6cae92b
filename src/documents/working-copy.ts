import { realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { hasCode } from "../base/errors.ts";
import { hashJson } from "../base/hash.ts";
import { pathWithin } from "../base/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";

export const pathInput = z.string().regex(/^[^\0]+$/, "must be a path");

/** A file in the project is known by its path from the root, so every clone agrees on it. */
export async function identify({ place }: Workspace, file: string) {
  const real = await realPathOf(file);
  const path = pathWithin(await realpath(place.root), real) ?? real;
  return { source: "file", identity: path.normalize(), path };
}

/** Also of a file yet to be made, whose folder may be a link or go by another name. */
async function realPathOf(file: string): Promise<string> {
  const real = await realpath(file).catch(unlessAbsent);
  if (real || dirname(file) === file) return real ?? file;
  return join(await realPathOf(dirname(file)), basename(file));
}

export function workingCopyOf(file: string): string {
  return hashJson(["working copy", file]);
}

export function unlessAbsent(error: unknown): undefined {
  if (hasCode(error, "ENOENT")) return undefined;
  throw error;
}
